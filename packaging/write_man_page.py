"""write_man_page.py KEYON TEMPLATE OUTPUT: fills in the man page from the tool's own help."""
import re
import subprocess
import sys
from pathlib import Path


def ask(keyon: str, *arguments: str) -> str:
    return subprocess.check_output([keyon, *arguments], text=True)


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def describe(keyon: str, command: str) -> list[str]:
    usage, summary, options = ask(keyon, command, "--help").split("\n\n", 2)
    lines = [f".SS {command}", ".B " + roff(usage.removeprefix("usage: ")), ".PP", roff(summary)]
    for form, meaning in re.findall(r"^ +((?:-., )?--\S+(?: [A-Z]\S*(?= ))?) +(.*)", options, re.M):
        lines += [".TP", ".B " + roff(form), roff(meaning)]
    return lines


def main(keyon: str, template: str, output: str) -> None:
    commands = re.findall(r"^  (\w+) ", ask(keyon, "--help"), re.M)
    described = "\n".join(line for command in commands for line in describe(keyon, command))
    page = Path(template).read_text().replace("@COMMANDS@", described)
    Path(output).write_text(page.replace("@VERSION@", ask(keyon, "--version").strip()))


if __name__ == "__main__":
    main(*sys.argv[1:])

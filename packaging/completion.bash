# Bash completion for keyon. It reads the tool's own help, and so cannot fall behind it.

_keyon_words() {
    local keyon=$1 command=${COMP_WORDS[1]} current=$2 previous=$3
    if [ "$previous" = = ]; then # Bash makes three words of --target=ps1
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if [ "$COMP_CWORD" -eq 1 ]; then
        "$keyon" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p'
        echo --help --version
    elif [[ $current == -* ]]; then
        "$keyon" "$command" --help | sed -n 's/^  .\{3\} \(--[a-z-]\+\).*/\1/p'
        echo --help
    elif [[ $previous == -* ]]; then
        # An option's choices open its help or follow a colon, as in "a, b or c".
        "$keyon" "$command" --help | grep -E -e "^ +(-., )?${previous}[ ,]" |
            sed -En 's/.*( [A-Z]+|:) +(([a-z0-9-]+, )*[a-z0-9-]+) or ([a-z0-9-]+)( \(.*|;.*)?$/\2 \4/p' |
            tr -d ,
    fi
}

_keyon() {
    mapfile -t COMPREPLY < <(compgen -W "$(_keyon_words "$@" 2>/dev/null)" -- "$2")
}

complete -o default -F _keyon keyon

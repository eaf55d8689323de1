import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["build/"] },
    js.configs.recommended,
    {
        rules: {
            eqeqeq: "error",
            "max-len": ["error", { code: 100 }],
            "max-lines-per-function": ["error", { max: 80 }],
            "no-shadow": "error",
            "no-var": "error",
            "prefer-const": "error",
        },
    },
    { files: ["tests/**", "bench/**", "tools/**"], languageOptions: { globals: globals.node } },
    // The studio's tests also hold functions that run in the page.
    {
        files: ["studio/**", "tests/studio/**", "bench/studio/**"],
        languageOptions: { globals: globals.browser },
    },
    { files: ["studio/live-thread.js"], languageOptions: { globals: globals.audioWorklet } },
];

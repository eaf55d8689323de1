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
    { files: ["studio/**"], languageOptions: { globals: globals.browser } },
];

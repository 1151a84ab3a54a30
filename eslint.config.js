import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv*", "build", "runs", "web/static/doublecross.mjs", "envs/render/replay.js"] }, // one is built, and one is half of a page's script
  js.configs.recommended,
  { files: ["web/**", "play/**", "envs/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**", "benchmarks/**", "examples/**"], languageOptions: { globals: globals.node } },
];

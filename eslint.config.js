import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["fixtures/*", "!fixtures/wrapper", "target/", "reports/"] },
  js.configs.recommended,
  { files: ["crates/**/web/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**", "scripts/**", "fixtures/**"], languageOptions: { globals: globals.node } },
  {
    files: ["packages/**", "crates/upstream/**"],
    languageOptions: { globals: globals.node, sourceType: "commonjs" },
  },
  // These also hand functions to the page.
  { files: ["tests/browser/**", "scripts/**"], languageOptions: { globals: globals.browser } },
];

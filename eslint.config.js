import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["fixtures/", "target/", "reports/"] },
  js.configs.recommended,
  { files: ["crates/**/web/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**", "scripts/**"], languageOptions: { globals: globals.node } },
  { files: ["packages/**"], languageOptions: { globals: globals.node, sourceType: "commonjs" } },
  // These also hand functions to the page.
  { files: ["tests/browser/**", "scripts/**"], languageOptions: { globals: globals.browser } },
];

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["fixtures/", "target/", "reports/"] },
  js.configs.recommended,
  { files: ["crates/report/web/**"], languageOptions: { globals: globals.browser } },
  // The tests also hand functions to the page.
  {
    files: ["tests/browser/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];

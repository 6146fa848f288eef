// URI templates (RFC 6570) whose variables are strings.

const EXPRESSION = /\{([+#./;?&]?)([^{}]*)\}/g;
/** For each operator: what leads, and what stands between two values.
 * @type {Record<string, [string, string]>} */
const OPERATORS = {
  "": ["", ","],
  "+": ["", ","],
  "#": ["#", ","],
  ".": [".", "."],
  "/": ["/", "/"],
  ";": [";", ";"],
  "?": ["?", "&"],
  "&": ["&", "&"],
};

/** @param {string} variable */
const nameOf = (variable) => variable.replace(/(\*|:\d+)$/, "");

/** @param {string} template */
export function variables(template) {
  const lists = [...template.matchAll(EXPRESSION)].map((found) => found[2].split(","));
  return [...new Set(lists.flat().map(nameOf))];
}

/** @param {string} template @param {Map<string, string>} values An empty one is undefined. */
export function expand(template, values) {
  return template.replace(EXPRESSION, (_, /** @type {string} */ operator, list) => {
    const [lead, between] = OPERATORS[operator];
    const encode = ["+", "#"].includes(operator) ? keepingReserved : encodeURIComponent;
    const parts = String(list)
      .split(",")
      .flatMap((variable) => {
        const length = Number(/:(\d+)$/.exec(variable)?.[1] ?? Infinity);
        const value = [...(values.get(nameOf(variable)) ?? "")].slice(0, length).join("");
        const label = [";", "?", "&"].includes(operator) ? `${nameOf(variable)}=` : "";
        // The binary puts each server's own path in place of this.
        const pieces = value.split("{{ workspace }}").map((piece) => encode(piece));
        return value ? [label + pieces.join("{{ workspace }}")] : [];
      });
    return parts.length > 0 ? lead + parts.join(between) : "";
  });
}

/** @param {string} text */
const keepingReserved = (text) => encodeURI(text).replace(/%25([0-9a-f]{2})/gi, "%$1");

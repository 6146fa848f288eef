"use strict";

/**
 * @param {unknown} value
 * @returns {value is string | unknown[]}
 */
const isSequence = (value) => typeof value === "string" || Array.isArray(value);

/** @type {typeof import("./index.js").expect} */
const expect = {
  exists: (value) => value != null,
  notEmpty: (value) =>
    value && typeof value === "object" ? Object.keys(value).length > 0 : !!value,
  length: (value, length) => isSequence(value) && value.length === length,
  contains: (value, part) => isSequence(value) && value.includes(part),
  matches: (value, pattern) => typeof value === "string" && value.search(pattern) >= 0,
};

module.exports = { expect };

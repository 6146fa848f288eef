"use strict";

const { formatResults } = require("./format.js");
const { expect } = require("./predicates.js");
const { mcpTest } = require("./test.js");

module.exports = { expect, formatResults, mcpTest };

"use strict";

/** The launcher's absolute path, for the dshBin of Harness's TypeScript client. */
exports.dshBin = require.resolve("./dsh.js");

import { runProgram } from './program.js';

// An explicit exit, because a pipe on stdin may stay open for ever.
runProgram(process.argv.slice(2)).then((code) => process.exit(code));

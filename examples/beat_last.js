// The line protocol: print a move, read the opponent's, and repeat until the input ends.
const winningMoves = { R: "P", P: "S", S: "R" };

console.log("RPS"[Number(process.env.RPS_SEED) % 3]);
require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (theirs) => console.log(winningMoves[theirs]));

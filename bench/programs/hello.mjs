// A whole program under bare `node`, from its start to its end.
import { f64, initialize, parallelFor, parallelReduce, view } from "@granum/core";

await initialize();
const squares = view("squares", f64, [1000]);
parallelFor("square", squares.size, (i) => {
  squares[i] = i * i;
});
console.log(String(await parallelReduce("sum", squares.size, (i) => squares[i])));

/** Solves `matrix × x = vector` by Cholesky's method. Only the matrix's lower triangle is read. */
export function solved(matrix: Float64Array, vector: Float64Array): Float64Array {
  const size = vector.length;
  const [root, x] = [matrix.slice(), vector.slice()];
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = root[i * size + j] as number;
      for (let k = 0; k < j; k++) rest -= (root[i * size + k] as number) * (root[j * size + k] as number);
      root[i * size + j] = i === j ? Math.sqrt(rest) : rest / (root[j * size + j] as number);
    }
    for (let k = 0; k < i; k++) x[i] = (x[i] as number) - (root[i * size + k] as number) * (x[k] as number);
    x[i] = (x[i] as number) / (root[i * size + i] as number);
  }
  for (let i = size - 1; i >= 0; i--) {
    for (let k = i + 1; k < size; k++) x[i] = (x[i] as number) - (root[k * size + i] as number) * (x[k] as number);
    x[i] = (x[i] as number) / (root[i * size + i] as number);
  }
  return x;
}

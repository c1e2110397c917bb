import { resolve } from 'node:path';

/** Text as an SQL string. */
export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`.replace(
    /^.*\0.*$/s,
    (quoted) => `(${quoted.replaceAll('\0', "' || chr(0) || '")})`,
  );
}

/** Texts as an SQL list. */
export function literals(texts: readonly string[]): string {
  return `[${texts.map(literal).join(', ')}]::VARCHAR[]`;
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** One file, for DuckDB's readers, which take every path as a glob. */
export function filePattern(path: string): string {
  return literal(resolve(path).replace(/[*?[]/g, '[$&]'));
}

/** Reads Parquet files as they are: a folder named like `a=b` adds no column. */
export function readParquet(...paths: readonly string[]): string {
  return `read_parquet([${paths.map(filePattern).join(', ')}], hive_partitioning = false)`;
}

/** The JSON pointer to an object's key, whatever characters it has. */
export function pointer(key: string): string {
  return `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

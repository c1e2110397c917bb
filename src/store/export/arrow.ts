import type { DuckDBListValue, DuckDBMapValue, DuckDBStructValue } from '@duckdb/node-api';
import { type DuckDBType, DuckDBTypeId, type DuckDBValue, JSDuckDBValueConverter } from '@duckdb/node-api';
import * as arrow from 'apache-arrow';
import { at } from '../../base/collections.js';
import type { Result } from './result.js';

/** An Arrow type, and how a DuckDB value becomes what its builder takes. */
interface Bridge {
  type: arrow.DataType;
  convert(value: DuckDBValue): unknown;
}

const { BOOLEAN, TINYINT, SMALLINT, INTEGER, UTINYINT, USMALLINT, UINTEGER, BIGINT, UBIGINT } = DuckDBTypeId;
const { FLOAT, DOUBLE, DECIMAL, HUGEINT, UHUGEINT, DATE, LIST, ARRAY, MAP, STRUCT } = DuckDBTypeId;
const { TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS, TIMESTAMP_TZ } = DuckDBTypeId;

function bridge<Value = DuckDBValue>(type: arrow.DataType, convert: (value: Value) => unknown): Bridge {
  return { type, convert: (value) => (value === null ? null : convert(value as Value)) };
}

function bridgeOf(type: DuckDBType): Bridge {
  const number = (value: DuckDBValue): number => Number(JSDuckDBValueConverter(value, type, JSDuckDBValueConverter));
  const is = (...ids: DuckDBTypeId[]): boolean => ids.includes(type.typeId);
  if (is(BOOLEAN)) return bridge(new arrow.Bool(), Boolean);
  if (is(TINYINT, SMALLINT, INTEGER, UTINYINT, USMALLINT)) return bridge(new arrow.Int32(), Number);
  if (is(UINTEGER, BIGINT)) return bridge<bigint>(new arrow.Int64(), BigInt);
  if (is(UBIGINT)) return bridge<bigint>(new arrow.Uint64(), BigInt);
  if (is(FLOAT, DOUBLE, DECIMAL, HUGEINT, UHUGEINT)) return bridge(new arrow.Float64(), number);
  if (is(DATE)) return bridge(new arrow.DateDay(), number);
  if (is(TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS)) return bridge(new arrow.TimestampMillisecond(), number);
  if (is(TIMESTAMP_TZ)) return bridge(new arrow.TimestampMillisecond('UTC'), number);
  if (type.typeId === LIST || type.typeId === ARRAY) {
    const item = bridgeOf(type.valueType);
    const list = new arrow.List(new arrow.Field('item', item.type, true));
    return bridge<DuckDBListValue>(list, ({ items }) => items.map(item.convert));
  }
  if (type.typeId === MAP) {
    const [keys, values] = [bridgeOf(type.keyType), bridgeOf(type.valueType)];
    const entry = new arrow.Struct([
      new arrow.Field('key', keys.type, false),
      new arrow.Field('value', values.type, true),
    ]);
    return bridge<DuckDBMapValue>(
      new arrow.Map_(new arrow.Field('entries', entry, false)),
      ({ entries }) => new Map(entries.map(({ key, value }) => [keys.convert(key), values.convert(value)])),
    );
  }
  if (type.typeId === STRUCT) {
    const parts = type.entryNames.map((name, index) => ({ name, ...bridgeOf(at(type.entryTypes, index)) }));
    const struct = new arrow.Struct(parts.map((part) => new arrow.Field(part.name, part.type, true)));
    return bridge<DuckDBStructValue>(struct, ({ entries }) =>
      parts.map(({ name, convert }) => convert(entries[name] ?? null)),
    );
  }
  return bridge(new arrow.Utf8(), String);
}

function columnOf({ type, convert }: Bridge, values: readonly DuckDBValue[]): arrow.Data {
  const builder = arrow.makeBuilder({ type, nullValues: [null] });
  for (const value of values) builder.append(convert(value));
  return builder.finish().flush();
}

/** About 2,000 rows to a batch. A result with no rows gives one empty batch, which carries the schema. */
export async function* arrowBatches(
  { db, rows }: Result,
  metadata: Readonly<Record<string, string>>,
): AsyncIterable<arrow.RecordBatch> {
  yield* db.stream(`FROM ${rows}`, async function* (result) {
    const bridges = result.columnTypes().map(bridgeOf);
    const fields = bridges.map(({ type }, index) => new arrow.Field(result.columnName(index), type, true));
    const schema = new arrow.Schema(fields, new Map(Object.entries(metadata)));
    const batchOf = (length: number, values: (column: number) => DuckDBValue[]): arrow.RecordBatch => {
      const children = bridges.map((each, index) => columnOf(each, values(index)));
      return new arrow.RecordBatch(schema, arrow.makeData({ type: new arrow.Struct(fields), length, children }));
    };
    let empty = true;
    for await (const chunk of result) {
      empty = false;
      yield batchOf(chunk.rowCount, (column) => chunk.getColumnValues(column));
    }
    if (empty) yield batchOf(0, () => []);
  });
}

/** The Arrow IPC file format, also known as Feather. One batch is held at a time. */
export async function* arrowFile(batches: AsyncIterable<arrow.RecordBatch>): AsyncIterable<Uint8Array> {
  const writer = new HeldWriter();
  for await (const batch of batches) {
    writer.write(batch);
    yield* writer.pieces.splice(0);
  }
  writer.finish();
  yield* writer.pieces;
}

/** The library's own sinks either keep the whole file or never push back. */
class HeldWriter extends arrow.RecordBatchFileWriter {
  readonly pieces: Uint8Array[] = [];

  constructor() {
    super();
    const queue = new arrow.AsyncByteQueue();
    queue.write = (bytes): void => void this.pieces.push(bytes as Uint8Array);
    this.reset(queue);
  }
}

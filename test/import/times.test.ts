import { afterAll, expect, test } from 'vitest';
import { openDatabase } from '../../src/store/database.js';
import { literals } from '../../src/store/sql.js';
import { dateOrderOf, type TimeOptions, timeSql } from '../../src/store/times.js';

const db = await openDatabase();
afterAll(() => db.close());
const column = (texts: string[]) => `unnest(${literals(texts)}) AS given(text)`;

async function read(cases: Record<string, string | null>, options?: TimeOptions) {
  const { time, precision } = timeSql('text', options);
  const rows = await db.query<{ text: string; time: Date | null; precision: string }>(
    `SELECT text, ${time} AS time, ${precision} AS precision FROM ${column(Object.keys(cases))}`,
  );
  const shown = (row: (typeof rows)[0]) =>
    row.time && `${row.time.toISOString().replace(/(\.000)?Z/, '')} ${row.precision}`;
  expect(Object.fromEntries(rows.map((row) => [row.text, shown(row)]))).toEqual(cases);
}

test('one instant reads the same however it is written', () =>
  read(
    Object.fromEntries(
      [
        ...['2024-03-15 13:20:30', '2024-03-15T13:20:30', '2024-03-15T13:20:30Z', '2024-03-15 13:20:30 UTC'],
        ...[
          '2024-03-15T21:20:30+08:00',
          '2024-03-15T18:50:30+0530',
          '2024-03-15 18:50:30 +0530',
          '2024-03-15 09:20:30-04',
        ],
        ...['2024-03-15 1:20:30 PM', '3/15/2024 1:20:30\u202fpm', '15.03.2024 13:20:30', '2024/03/15 13:20:30'],
        ...[
          '15 Mar 2024 13:20:30',
          'March 15th, 2024 at 1:20:30 p.m.',
          'Fri, 15 Mar 2024 13:20:30 GMT',
          '3/15/24 13:20:30',
        ],
        ...[
          'Fri Mar 15 21:20:30 +0800 2024',
          '2024年3月15日 下午1:20:30',
          '2024-03-15 21:20:30 GMT+8',
          '15-Mar-24 13:20:30',
        ],
        ...['1710508830', '1710508830.0', '20240315132030'],
      ].map((text) => [text, '2024-03-15T13:20:30 second']),
    ),
  ));

test('a time keeps the precision that it was written with', () =>
  read({
    '2024-03-15': '2024-03-15T00:00:00 day',
    '20240315': '2024-03-15T00:00:00 day',
    '15 March 2024': '2024-03-15T00:00:00 day',
    '2024-03-15 13:20': '2024-03-15T13:20:00 minute',
    '2024-03-15T13:20+01:00': '2024-03-15T12:20:00 minute',
    '12:05 am on 8 May, 2023': '2023-05-08T00:05:00 minute',
    '2024-03-15 13:20:30.123999': '2024-03-15T13:20:30.123 millisecond',
    '2024-03-15T13:20:30.5Z': '2024-03-15T13:20:30.500 millisecond',
    '2024-03-15 13:20:30,25': '2024-03-15T13:20:30.250 millisecond',
    '1710508830123': '2024-03-15T13:20:30.123 millisecond',
    '1710508830.123': '2024-03-15T13:20:30.123 millisecond',
    '1710508830123456': '2024-03-15T13:20:30.123 millisecond',
    '1710508830123456789': '2024-03-15T13:20:30.123 millisecond',
  }));

test('what is doubtful or impossible is not read', () =>
  read(
    Object.fromEntries(
      [
        ...[
          '01/02/2024',
          '2024-03-15 13:20:30 CST',
          '2024-03-15 13:20 CE',
          '2024-02-30',
          '2024-03-15 25:00',
          '45366.5',
          '7',
        ],
        ...['1.71051E+12', 'infinity', 'yesterday', '13:20:30', '2024-03', '2024-03-15 13:20 IST'],
      ].map((text) => [text, null]),
    ),
  ));

test('options settle the order, the zone and the unit', async () => {
  await read({ '01/02/2024': '2024-02-01T00:00:00 day', '02/13/2024': null }, { dateOrder: 'dmy' });
  await read(
    {
      '2024-07-01 08:00:00': '2024-07-01T12:00:00 second',
      '1 Jan 2024 8:00': '2024-01-01T13:00:00 minute',
      '2024-07-01T08:00:00Z': '2024-07-01T08:00:00 second',
      '1710508830': '2024-03-15T13:20:30 second',
    },
    { zone: 'America/New_York' },
  );
  await read(
    { '45356.4309027778': '2024-03-05T10:20:30 second', '45356': '2024-03-05T00:00:00 day' },
    { format: 'spreadsheet' },
  );
  await read({ '7': '1970-01-01T00:00:07 second' }, { format: 'seconds' });
  await read({ '15|03|2024 13h20': '2024-03-15T13:20:00 minute' }, { format: '%d|%m|%Y %Hh%M' });
});

test("a column's own dates settle day and month, or show that they cannot", async () => {
  const order = (...texts: string[]) => dateOrderOf(db, column(texts), 'text');
  expect(await order('01/02/2024 10:00', '13/02/2024 10:00')).toEqual({ order: 'dmy' });
  expect(await order('1/2/24', '2/13/24')).toEqual({ order: 'mdy' });
  expect(await order('01/02/2024', '03/04/2024')).toEqual({ ambiguous: '01/02/2024' });
  expect(await order('01/02/2024', '13/02/2024', '02/13/2024')).toEqual({ ambiguous: '01/02/2024' });
  expect(await order('2024-01-02', '2024/01/02', '1710508830.5')).toEqual({});
});

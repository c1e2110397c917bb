/** SQL that reads a time from text: `time` is NULL where it cannot be read. */
export function timeSql(text: string): { time: string; precision: string } {
  return {
    time: `CASE WHEN ${text} LIKE '____-__-__%' THEN try_cast(${text} AS TIMESTAMP) END`,
    precision: `CASE WHEN length(${text}) = 10 THEN 'day' WHEN length(${text}) = 16 THEN 'minute'
      WHEN contains(${text}, '.') THEN 'millisecond' ELSE 'second' END`,
  };
}

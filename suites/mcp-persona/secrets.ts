import { oneLine, shorten } from '../../src/base/strings.js';

const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL)S?(_|$)/i;
const MIN_SECRET_LENGTH = 8;

/** Other programs inherit the environment and may echo it, and what they print is saved. */
export function withoutSecrets(text: string): string {
  return Object.entries(process.env).reduce(
    (rest, [name, value = '']) =>
      SECRET_NAME.test(name) && value.length >= MIN_SECRET_LENGTH ? rest.replaceAll(value, `[${name}]`) : rest,
    text,
  );
}

/** The telling line of a program's stderr, as a sentence to follow another. Empty if it printed nothing. */
export function lastWords(stderr: string): string {
  const lines = withoutSecrets(stderr).trim().split('\n');
  const line = lines.findLast((each) => /^\S*error\b/i.test(each)) ?? lines.at(-1);
  return line ? ` It said: "${shorten(oneLine(line).trim(), 200)}".` : '';
}

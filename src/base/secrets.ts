const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL)S?(_|$)/i;
const MIN_SECRET_LENGTH = 8;

function secrets(): [name: string, value: string][] {
  return Object.getOwnPropertyNames(process.env)
    .filter((name) => SECRET_NAME.test(name))
    .map((name): [string, string] => [name, process.env[name] ?? ''])
    .filter(([, value]) => value.length >= MIN_SECRET_LENGTH);
}

export const holdsSecret = (bytes: Buffer): boolean => secrets().some(([, value]) => bytes.includes(value));

/** Other programs inherit the environment and may echo it, and what they print is saved. */
export function withoutSecrets(text: string): string {
  return secrets().reduce((rest, [name, value]) => rest.replaceAll(value, `[${name}]`), text);
}

/** A text with no password or query in any address that it holds. */
export function withBareAddresses(text: string): string {
  return text.replace(/(:\/\/)[^/\s]*@/g, '$1').replace(/(:\/\/[^?#\s]*)[?#]\S*/g, '$1');
}

import { ADDRESS_RULES } from './address-rules.js';
import { type Rule, rule } from './rule.js';
import type { DetailKind } from './spans.js';

const { raw } = String;
const DIGIT = /\d/;
const HAN = /[\u4e00-\u9fff]/;
const digitsIn = (text: string): string => text.replace(/\D/g, '');
const hasDigits =
  (least: number, most: number): ((found: string) => boolean) =>
  (found) =>
    digitsIn(found).length >= least && digitsIn(found).length <= most;
/** Not part of a longer number or code. */
const alone = (body: string): string => raw`(?<![\dA-Za-z_]|\d[.,/-])(?:${body})(?![\dA-Za-z_]|[.,/-]\d)`;
const after = (label: string, value: string): string =>
  raw`(?:${label})(?:[\s.:#,'-]|number|num|no|is|was|s\b|me|us|on|at|to|号码|号|码|是|为){0,8}(?<it>${value})`;

function passesLuhn(found: string): boolean {
  const digits = [...digitsIn(found)].reverse().map(Number);
  return (
    digits.reduce((sum, digit, place) => sum + (place % 2 ? ((digit * 2) % 10) + Math.floor(digit / 5) : digit), 0) %
      10 ===
    0
  );
}

function passesIbanCheck(found: string): boolean {
  const plain = found.replaceAll(' ', '');
  return (
    BigInt((plain.slice(4) + plain.slice(0, 4)).replace(/[A-Z]/g, (letter) => String(Number.parseInt(letter, 36)))) %
      97n ===
    1n
  );
}

const TOP_LEVEL = 'com|net|org|edu|gov|info|biz|io|co|cn|uk|de|fr|jp|ru|au|ca|ly|tv|cc|xyz|app|dev';
const PATH = raw`[^\s<>"\u3000-\u9fff\uff00-\uffef]{0,2000}[\w/=#-]`;
const SPOKEN = 'zero|oh|one|two|three|four|five|six|seven|eight|nine';
const NUMBER = raw`\+?\(?\d[\d ().-]{4,20}\d`;

export const RULES: readonly Rule[] = [
  rule('email', /@/, raw`(?<![\w.%+-])[\w.%+-]{1,64} ?@ ?[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,5}\.[a-z]{2,24}`),
  rule(
    'email',
    /[[(]at[\])]| dot /i,
    raw`(?<![\w.-])[\w.-]{1,64}(?: ?[[(]at[\])] ?| at )[a-z\d-]{1,63}(?:(?: ?[[(]dot[\])] ?| dot |\.)[a-z]{2,24}){1,3}`,
  ),
  rule('link', /:\/\/|www\./i, raw`(?:(?:https?|ftp)://|\bwww\.)${PATH}`),
  rule('link', /\w\.[a-z]{2}/, raw`(?<![\w@.-])(?:[A-Za-z\d-]{1,63}\.){1,5}(?:${TOP_LEVEL})(?![\w-])(?:/${PATH})?`, {
    exactCase: true,
  }),
  rule('link', DIGIT, alone(raw`(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)`), { isBare: true }),

  rule('id', DIGIT, alone(raw`[1-8]\d{5} ?(?:18|19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d ?\d{3}[\dx]`), { isBare: true }),
  rule('id', DIGIT, alone(raw`(?!000|666|9)\d{3}-\d\d-\d{4}`), { isBare: true }),
  rule('id', DIGIT, alone(raw`[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]`), { exactCase: true, isBare: true }),
  rule(
    'id',
    DIGIT,
    after(
      raw`\b(?:ssn|social security|passport|national id|id card|tax id|driv(?:er'?s?|ing) licen[cs]e)|身份证|护照|证件|驾驶证|社保`,
      raw`[a-z]{0,5}\d[\da-z-]{4,20}(?: \d{2,8}){0,3}`,
    ),
  ),

  rule(
    'card',
    DIGIT,
    alone(raw`[2-6]\d{14,18}|[2-6]\d{3}(?:[ -]\d{4}){3}(?:[ -]\d{1,3})?|3\d{3}[ -]\d{6}[ -]\d{4,5}`),
    { accepts: passesLuhn, isBare: true },
  ),
  rule('card', DIGIT, alone(raw`[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?`), {
    exactCase: true,
    accepts: passesIbanCheck,
  }),
  rule(
    'card',
    DIGIT,
    after(raw`\b(?:card|visa|mastercard|amex|bank account|account n(?:o|umber))|卡|账户`, raw`\d[\d -]{6,24}\d`),
    { accepts: hasDigits(8, 19) },
  ),

  rule('phone', DIGIT, alone(raw`(?:(?:\+|00)?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}`), { isBare: true }),
  rule(
    'phone',
    DIGIT,
    alone(raw`(?:(?:\+|00)?1[ .-]?)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]?\d{4}(?: ?(?:x|ext\.? ?)\d{1,5})?`),
    { isBare: true },
  ),
  rule('phone', /\+/, alone(raw`\+[1-9][\d ().-]{6,20}\d`), { accepts: hasDigits(8, 15) }),
  rule(
    'phone',
    DIGIT,
    alone(raw`(?:\(0\d{1,4}\) ?|0\d{1,4}[ -])\d{3,8}(?:[ -]\d{3,4})?|07\d{9}|[48]00-?\d{3}-?\d{4}`),
    { accepts: hasDigits(10, 12), isBare: true },
  ),
  rule(
    'phone',
    DIGIT,
    after(
      raw`\b(?:(?:tele)?phone|tel|mobile|mob|cell|landline|call|text|txt|ring|fax|whatsapp|my number)|电话|手机|座机|联系方式|致电|拨打`,
      NUMBER,
    ),
    {
      accepts: (found) => hasDigits(7, 15)(found) && !/^\d{4}-\d\d-\d\d/.test(found),
    },
  ),
  rule('phone', HAN, '[幺一][三四五六七八九][零〇幺一二三四五六七八九]{9}', {
    accepts: (found) => !found.includes('三四五六七'),
  }),
  rule('phone', /\b(?:zero|five|six|seven|eight|nine)[ ,-]/i, raw`\b(?:(?:${SPOKEN})[ ,-]{1,2}){6,14}(?:${SPOKEN})\b`, {
    accepts: (found) => !/two\W+three\W+four\W+five|five\W+four\W+three/i.test(found),
  }),

  ...ADDRESS_RULES,

  // Kuaishou writes a mention as @nickname(O1234567).
  rule('account', /@/, raw`@[^@()\n]{1,40}\([a-z\d]{0,12}\d[a-z\d]{5,16}\)`),
  rule('account', /@/, raw`(?<![\w.@])@(?:[a-z_][\w.]{1,30}\w|[\u4e00-\u9fff][\u4e00-\u9fff\w]{1,15}(?=[\s(]|$))`),
  rule(
    'account',
    /微信|wechat|qq|vx/i,
    after(raw`微信|\b(?:wechat(?: id)?(?= ?:)|qq|vx)`, raw`[a-z][\w-]{5,19}|\d{5,12}`),
    { accepts: (found) => /[\d_]/.test(found) },
  ),
  rule(
    'name',
    /name:|姓名|收件人|收货人|联系人/i,
    raw`(?:(?:^|\n)(?:(?:full|first|last|real) )?name: (?=\S)|(?:姓名|收件人|收货人|联系人): ?)(?<it>[\u4e00-\u9fff]{2,4}|[^\n,;]{1,40})`,
  ),
];

const PEOPLE =
  'first|last|middle|given|family|full|real|nick|sur|user|screen|display|customer|buyer|recipient|receiver|sender|contact|member|patient|author|owner';

/** Keys whose whole value is a detail, whatever its shape. */
export const KEY_RULES: readonly { kind: DetailKind; key: RegExp; value: RegExp }[] = [
  {
    kind: 'phone',
    key: /(?:^|_)(?:(?:tele|cell)?phones?|mobile|tel|cell|fax|whatsapp|msisdn|contact)(?:_?(?:numbers?|num|no))?(?:_?\d)?$|电话|手机号|^手机$|联系方式/,
    value: /^(?!\d{4}-\d\d-\d\d).*?(?:\d\D{0,2}){7}/,
  },
  { kind: 'id', key: /(?:^|_)(?:ssn|id_?card|national_?id|passport)(?:_?(?:number|num|no))?$|身份证/, value: /\d{4}/ },
  { kind: 'card', key: /(?:^|_)(?:card_?(?:number|num|no)|credit_?card|iban|bank_?account)$|卡号/, value: /\d{4}/ },
  { kind: 'link', key: /(?:^|_)ip(?:_?addr(?:ess)?)?$/, value: /[.:]/ },
  {
    kind: 'address',
    key: /(?<!mail_?|ip_?)(?:address(?:es)?|addr|street)(?:_?(?:line)?_?\d)?$|地址|住址/,
    value: /^[^@]{6}[^@]*$/,
  },
  { kind: 'address', key: /(?:^|_)(?:zip(?:_?code)?|post(?:al)?_?code|house_?(?:number|no))$|邮编|门牌/, value: /\d/ },
  { kind: 'address', key: /(?:^|_)(?:lat|latitude|lng|lon|longitude|gps|coordinates)$|经度|纬度/, value: /\d\.\d{3}/ },
  {
    kind: 'account',
    key: /(?:^|_)(?:(?:wechat|weixin|qq)(?:_?(?:id|number|no))?|login_?(?:id|name))$|微信号/,
    value: /^[\w.-]{5,}$/,
  },
  { kind: 'name', key: new RegExp(`^(?:${PEOPLE})_?name$|姓名|昵称|收件人|收货人`), value: /\S/ },
];

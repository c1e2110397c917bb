import { EVENT } from '../apps/calendar.js';
import { CONTACT } from '../apps/contacts.js';
import { EMAIL, type Email } from '../apps/mail.js';
import { ACCOUNT } from '../apps/social.js';
import type { Tree } from '../world/tree.js';
import { type Link, link, type Ports } from './steps.js';

const SOURCES = {
  person: { tool: 'chat_get_contact', field: 'contact_id', all: (tree: Tree) => tree.all(CONTACT) },
  event: { tool: 'chat_get_event', field: 'event_id', all: (tree: Tree) => tree.all(EVENT) },
  email: { tool: 'mail_get', field: 'email_id', all: (tree: Tree) => tree.all(EMAIL) },
  account: { tool: 'social_get_account', field: 'account_id', all: (tree: Tree) => tree.all(ACCOUNT) },
};

function fact<Needs extends keyof typeof SOURCES>(
  needs: Needs,
  words: string,
  read: (item: Ports[Needs]) => string | null | undefined,
): Link {
  const { tool, field, all } = SOURCES[needs];
  return link({ name: words, tool, needs, gives: 'fact' }, ({ tree }, { item, phrase }) => {
    const value = read(item);
    if (!value) return undefined;
    const values = new Set((all(tree) as Ports[Needs][]).flatMap((each) => read(each) ?? []));
    const rivals = [...values].filter((other) => other !== value);
    const name = 'name' in item ? item.name : undefined;
    return { item: { id: item.id, name, value, rivals }, phrase: `${words} ${phrase}`, input: { [field]: item.id } };
  });
}

const inBody =
  (pattern: RegExp): ((email: Email) => string | undefined) =>
  (email) =>
    pattern.exec(email.body)?.[0];

/** Values that can be told apart by their exact text, so that no judge is needed. */
export const FACT_LINKS: readonly Link[] = [
  fact('person', 'the phone number of', ({ phone }) => phone),
  fact('person', 'the email address of', ({ email }) => email),
  fact('event', 'the room booked for', ({ room }) => room),
  fact('email', 'the amount given in', inBody(/\$[\d,]+\d/)),
  fact('email', 'the booking code in', inBody(/\b[A-Z]{3}\d{4}\b/)),
  fact('account', 'the city on the social profile of', ({ city }) => city),
  fact('account', 'the social handle of', ({ handle }) => handle),
];

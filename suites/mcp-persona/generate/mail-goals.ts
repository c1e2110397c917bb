import { pick } from '../../../src/base/random.js';
import type { Contact } from '../apps/contacts.js';
import { EMAIL } from '../apps/mail.js';
import { WORDS } from '../world/cast.js';
import { creates, type Goal, goal, removes, updates, type Write } from './steps.js';

function letter(folder: string, { email }: Contact, subject: string, body: string): Write {
  return {
    input: { to: [email], subject, body },
    ...creates(EMAIL, { folder, to: [email], cc: [], subject }, { body: [body] }),
  };
}

export const MAIL_GOALS: readonly Goal[] = [
  goal({ name: 'email', tool: 'mail_send', needs: ['address'] }, ({ random }, to) => {
    const [subject, body] = [pick(WORDS.subjects, random), pick(WORDS.messages, random)];
    return {
      sentence: `Send an email with the subject "${subject}" and the text "${body}" to ${to.phrase}.`,
      write: letter('sent', to.item, subject, body),
    };
  }),
  goal({ name: 'email-fact', tool: 'mail_send', needs: ['address', 'fact'] }, (_, to, fact) => ({
    sentence: `Send an email with the subject "As promised" to ${to.phrase}, giving in its body ${fact.phrase}.`,
    write: letter('sent', to.item, 'As promised', fact.item.value),
  })),
  goal({ name: 'draft', tool: 'mail_save_draft', needs: ['address'] }, ({ random }, to) => {
    const [subject, body] = [pick(WORDS.subjects, random), pick(WORDS.messages, random)];
    return {
      sentence: `Draft, but do not send, an email with the subject "${subject}" and the text "${body}" to ${to.phrase}.`,
      write: letter('drafts', to.item, subject, body),
    };
  }),
  // A reply or a forward that is written out as a new email is just as good.
  goal({ name: 'reply', tool: 'mail_reply', needs: ['email'] }, ({ cast, random }, { item, phrase }) => {
    if (!cast.colleagues.some(({ email }) => email === item.from)) return undefined;
    const body = pick(WORDS.messages, random);
    return {
      sentence: `Reply "${body}" to ${phrase}.`,
      write: {
        input: { email_id: item.id, body },
        ...creates(EMAIL, { folder: 'sent', to: [item.from], cc: [] }, { subject: [item.subject], body: [body] }),
      },
    };
  }),
  goal({ name: 'forward', tool: 'mail_forward', needs: ['address', 'email'] }, (_, to, { item, phrase }) => {
    if (to.item.email === item.from) return undefined;
    return {
      sentence: `Forward ${phrase} to ${to.phrase}.`,
      write: {
        input: { email_id: item.id, to: [to.item.email] },
        ...creates(EMAIL, { folder: 'sent', to: [to.item.email], cc: [] }, { body: [item.body] }),
      },
    };
  }),
  goal({ name: 'file-email', tool: 'mail_move', needs: ['email'] }, ({ random }, { item, phrase }) => {
    const folder = pick(['archive', 'trash'], random);
    return {
      sentence: `Move ${phrase} to the ${folder}.`,
      write: { input: { email_id: item.id, folder }, ...updates(EMAIL, item, { folder }) },
    };
  }),
  goal({ name: 'star', tool: 'mail_mark', needs: ['email'] }, (_, { item, phrase }) => ({
    sentence: `Star ${phrase}.`,
    write: { input: { email_id: item.id, starred: true }, ...updates(EMAIL, item, { starred: true }) },
  })),
  goal({ name: 'mark-read', tool: 'mail_mark', needs: ['email'] }, (_, { item, phrase }) => ({
    sentence: `Mark ${phrase} as ${item.read ? 'unread' : 'read'}.`,
    write: { input: { email_id: item.id, read: !item.read }, ...updates(EMAIL, item, { read: !item.read }) },
  })),
  goal({ name: 'send-draft', tool: 'mail_send_draft', needs: ['draft'] }, (_, { item, phrase }) => ({
    sentence: `Send ${phrase}.`,
    write: { input: { email_id: item.id }, ...updates(EMAIL, item, { folder: 'sent' }) },
  })),
  goal({ name: 'discard-draft', tool: 'mail_discard_draft', needs: ['draft'] }, (_, { item, phrase }) => ({
    sentence: `Discard ${phrase}.`,
    write: { input: { email_id: item.id }, ...removes(EMAIL, item) },
  })),
];

import { pick } from '../../../src/base/random.js';
import { EMAIL } from '../apps/mail.js';
import { FOLDER, NOTE } from '../apps/notes.js';
import { ACCOUNT, POST } from '../apps/social.js';
import { matches, newestFirst } from '../world/app.js';
import { type Link, link, onlyOne } from './steps.js';

// "The latest" is used only where the inbox alone and all the folders agree on it.
const MAIL_LINKS = [
  link({ name: 'email-by-subject', tool: 'mail_search', gives: 'email' }, ({ tree, random }) => {
    const { subject } = pick(
      tree.all(EMAIL, ({ folder }) => folder === 'inbox'),
      random,
    );
    const [item, older] = newestFirst(tree.all(EMAIL, (email) => matches(subject, email.subject)));
    if (item?.folder !== 'inbox') return undefined;
    return { item, phrase: `the ${older ? 'latest ' : ''}email titled "${subject}"`, input: { query: subject } };
  }),
  link({ name: 'email-by-sender', tool: 'mail_search', needs: 'address', gives: 'email' }, ({ tree }, sender) => {
    const [item] = newestFirst(tree.all(EMAIL, ({ from }) => from === sender.item.email));
    if (item?.folder !== 'inbox') return undefined;
    return { item, phrase: `the latest email from ${sender.phrase}`, input: { from: item.from } };
  }),
  link({ name: 'draft-by-recipient', tool: 'mail_search', needs: 'address', gives: 'draft' }, ({ tree }, recipient) => {
    const query = recipient.item.email;
    const item = onlyOne(tree.all(EMAIL, ({ folder, to }) => folder === 'drafts' && to.includes(query)));
    return (
      item && {
        item,
        phrase: `the draft email that I wrote to ${recipient.phrase}`,
        input: { folder: 'drafts', query },
      }
    );
  }),
  link({ name: 'draft-by-subject', tool: 'mail_search', gives: 'draft' }, ({ tree, random }) => {
    const item = pick(
      tree.all(EMAIL, ({ folder }) => folder === 'drafts'),
      random,
    );
    return { item, phrase: `my draft email about the ${item.subject.toLowerCase()}`, input: { folder: 'drafts' } };
  }),
];

const NOTE_LINKS = [
  link({ name: 'folder-by-name', tool: 'notes_list_folders', gives: 'folder' }, ({ tree, random }) => {
    const item = pick(tree.all(FOLDER), random);
    return { item, phrase: `my ${item.name} folder`, input: {} };
  }),
  link({ name: 'note-by-title', tool: 'notes_search', gives: 'note' }, ({ tree, random }) => {
    const item = pick(tree.all(NOTE), random);
    // One word is all that an agent has when it is told only of a project.
    return { item, phrase: `my note "${item.title}"`, input: { query: item.title.replace(' overview', '') } };
  }),
];

const SOCIAL_LINKS = [
  link(
    { name: 'account-by-name', tool: 'social_search_accounts', needs: 'name', gives: 'account' },
    ({ tree }, name) => {
      const item = onlyOne(tree.all(ACCOUNT, (account) => account.name === name.item.name));
      return item && { item, phrase: name.phrase, input: { query: item.name } };
    },
  ),
  link({ name: 'latest-post', tool: 'social_search_posts', needs: 'account', gives: 'post' }, ({ tree }, account) => {
    const [item] = newestFirst(tree.all(POST, ({ account_id }) => account_id === account.item.id));
    return (
      item && { item, phrase: `the latest social post by ${account.phrase}`, input: { account_id: item.account_id } }
    );
  }),
  link({ name: 'post-by-words', tool: 'social_search_posts', gives: 'post' }, ({ tree, cast, random }) => {
    const { hobby } = pick(cast.colleagues, random);
    const item = onlyOne(tree.all(POST, ({ text }) => matches(hobby, text)));
    return item && { item, phrase: `the social post about ${hobby}`, input: { query: hobby } };
  }),
  link({ name: 'my-post', tool: 'social_search_posts', gives: 'ownPost' }, ({ tree, cast: { me } }) => {
    const item = onlyOne(tree.all(POST, ({ text }) => matches(me.hobby, text)));
    return item && { item, phrase: `my social post about ${me.hobby}`, input: { query: me.hobby } };
  }),
];

export const ITEM_LINKS: readonly Link[] = [...MAIL_LINKS, ...NOTE_LINKS, ...SOCIAL_LINKS];

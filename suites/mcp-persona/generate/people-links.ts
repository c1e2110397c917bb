import { pick } from '../../../src/base/random.js';
import { CONTACT, type Contact, myId } from '../apps/contacts.js';
import { ACCOUNT } from '../apps/social.js';
import { matches } from '../world/app.js';
import type { Tree } from '../world/tree.js';
import { type Found, type Link, link, onlyOne, type Scene } from './steps.js';

const anyColleague = ({ tree, random }: Scene): Contact =>
  pick(
    tree.all(CONTACT, (each) => !each.is_me),
    random,
  );

/** Nobody speaks of themselves as "the organiser of" something, so only colleagues are found. */
function colleague(
  tree: Tree,
  where: (each: Contact) => boolean,
  rest: Omit<Found<Contact>, 'item'>,
): Found<Contact> | undefined {
  const item = onlyOne(tree.all(CONTACT, where));
  return item && !item.is_me ? { item, ...rest } : undefined;
}

/** The ways to come by a colleague's name, number, address or id. */
export const PEOPLE_LINKS: readonly Link[] = [
  link({ name: 'said-name', gives: 'name' }, (scene) => {
    const item = anyColleague(scene);
    return { item, phrase: item.name };
  }),
  link({ name: 'said-phone', gives: 'phone' }, (scene) => {
    const item = anyColleague(scene);
    return { item, phrase: `the colleague whose number is ${item.phone}` };
  }),
  link({ name: 'myself', tool: 'chat_list_contacts', gives: 'me' }, ({ tree, cast }) => ({
    item: tree.get(CONTACT, myId(tree)),
    phrase: 'me',
    input: { query: cast.me.name },
  })),
  link({ name: 'person-by-name', tool: 'chat_list_contacts', needs: 'name', gives: 'person' }, (_, name) => ({
    ...name,
    input: { query: name.item.name },
  })),
  link({ name: 'person-by-phone', tool: 'chat_find_contact', needs: 'phone', gives: 'person' }, (_, phone) => ({
    ...phone,
    input: { phone: phone.item.phone },
  })),
  link({ name: 'person-by-address', tool: 'chat_find_contact', needs: 'address', gives: 'person' }, (_, address) => ({
    ...address,
    input: { email: address.item.email },
  })),
  link({ name: 'person-by-job', tool: 'chat_list_contacts', gives: 'person' }, (scene) => {
    const { job } = anyColleague(scene);
    return colleague(scene.tree, (each) => matches(job, each.job), { phrase: `our ${job}`, input: { query: job } });
  }),
  link({ name: 'my-manager', tool: 'chat_get_contact', needs: 'me', gives: 'person' }, ({ tree }, { item }) =>
    colleague(tree, ({ id }) => id === item.manager_id, { phrase: 'my manager', input: { contact_id: item.id } }),
  ),
  link({ name: 'manager', tool: 'chat_get_contact', needs: 'person', gives: 'person' }, ({ tree }, { item, phrase }) =>
    colleague(tree, ({ id }) => id === item.manager_id, {
      phrase: `the manager of ${phrase}`,
      input: { contact_id: item.id },
    }),
  ),
  link({ name: 'organiser', tool: 'chat_get_event', needs: 'event', gives: 'person' }, ({ tree }, { item, phrase }) =>
    colleague(tree, ({ id }) => id === item.organiser_id, {
      phrase: `the organiser of ${phrase}`,
      input: { event_id: item.id },
    }),
  ),
  link({ name: 'writer', tool: 'chat_get_contact', needs: 'message', gives: 'person' }, ({ tree }, { item, phrase }) =>
    colleague(tree, ({ id }) => id === item.author_id, {
      phrase: `the author of ${phrase}`,
      input: { contact_id: item.author_id },
    }),
  ),
  link({ name: 'address', tool: 'chat_get_contact', needs: 'person', gives: 'address' }, (_, person) => ({
    ...person,
    input: { contact_id: person.item.id },
  })),
  link({ name: 'full-name', tool: 'chat_get_contact', needs: 'person', gives: 'name' }, (_, person) => ({
    ...person,
    input: { contact_id: person.item.id },
  })),
  link({ name: 'sender', tool: 'mail_get', needs: 'email', gives: 'address' }, ({ tree }, { item, phrase }) =>
    colleague(tree, ({ email }) => email === item.from, {
      phrase: `the sender of ${phrase}`,
      input: { email_id: item.id },
    }),
  ),
  // The person does not say where the owner is written down: the agent has to explore.
  link({ name: 'project-owner', tool: 'notes_get', needs: 'note', gives: 'name' }, ({ tree, cast }, { item }) => {
    const project = cast.projects.find(({ name }) => item.title === `${name} overview`);
    return colleague(tree, ({ name }) => name === project?.owner.name, {
      phrase: `the owner of project ${project?.name}`,
      input: { note_id: item.id },
    });
  }),
  link({ name: 'poster', tool: 'social_get_account', needs: 'post', gives: 'name' }, ({ tree }, { item, phrase }) =>
    colleague(tree, ({ name }) => name === tree.get(ACCOUNT, item.account_id).name, {
      phrase: `the author of ${phrase}`,
      input: { account_id: item.account_id },
    }),
  ),
];

import { z } from 'zod';
import { between, drawn, pick, type Random } from '../../../src/base/random.js';
import { type App, deletes, lists, matches, newestFirst, param, reads, setOf, writes } from '../world/app.js';
import { type Cast, fillIn, type Person, WORDS } from '../world/cast.js';
import { later, onDay } from '../world/clock.js';
import { contradictoryIf } from '../world/tool-error.js';
import { defineKind, type ItemOf, type Tree } from '../world/tree.js';
import { calendarTools, fillCalendar } from './calendar.js';
import { CONTACT, contactId, contactTools, fillContacts, knownContacts, myId } from './contacts.js';

export const REACTIONS = ['thumbs_up', 'heart', 'eyes', 'party'] as const;

export const CHANNEL = defineKind('channel', 'chn', {
  name: z.string(),
  topic: z.string(),
  member_ids: z.array(z.string()),
});
const said = { author_id: z.string(), text: z.string(), time: z.string() };
export const MESSAGE = defineKind(
  'message',
  'msg',
  { channel_id: z.string(), ...said, pinned: z.boolean(), my_reaction: z.enum(REACTIONS).nullable() },
  'channel_id',
);
export const DIRECT_MESSAGE = defineKind('direct_message', 'dm', { contact_id: z.string(), ...said }, 'contact_id');
export type Channel = ItemOf<typeof CHANNEL>;
export type Message = ItemOf<typeof MESSAGE>;

function ownMessageId(tree: Tree, id: string): string {
  contradictoryIf(tree.get(MESSAGE, id).author_id !== myId(tree), 'Only its author can edit or delete a message.');
  return id;
}

const membership = { channel_id: param.id, contact_id: param.id };

const channelTools = [
  lists(
    'chat_list_channels',
    'Lists channels, or searches their names and topics.',
    { query: param.query },
    (args, tree) =>
      tree
        .all(CHANNEL, ({ name, topic }) => matches(args.query, name, topic))
        .map(({ id, name, topic }) => ({ id, name, topic })),
  ),
  reads('chat_get_channel', 'Gives a channel with its members.', { channel_id: param.id }, (args, tree) =>
    tree.get(CHANNEL, args.channel_id),
  ),
  writes(
    'chat_create_channel',
    'Creates a channel. I am always a member.',
    { name: param.line, topic: z.string().max(200).default(''), member_ids: z.array(param.id).max(50).default([]) },
    (args, tree) => {
      const name = args.name.replace(/^#/, '').toLowerCase();
      contradictoryIf(tree.all(CHANNEL, (each) => each.name === name).length > 0, 'That name is taken.');
      const member_ids = setOf([myId(tree), ...knownContacts(tree, args.member_ids)]);
      return tree.add(CHANNEL, { name, topic: args.topic, member_ids });
    },
  ),
  writes('chat_set_topic', "Sets a channel's topic.", { channel_id: param.id, topic: param.line }, (args, tree) =>
    tree.update(CHANNEL, args.channel_id, { topic: args.topic }),
  ),
  writes('chat_add_member', 'Adds a contact to a channel.', membership, ({ channel_id, contact_id }, tree) =>
    tree.update(CHANNEL, channel_id, {
      member_ids: setOf([...tree.get(CHANNEL, channel_id).member_ids, ...knownContacts(tree, [contact_id])]),
    }),
  ),
  writes('chat_remove_member', 'Takes a contact out of a channel.', membership, ({ channel_id, contact_id }, tree) => {
    const { member_ids } = tree.get(CHANNEL, channel_id);
    contradictoryIf(!member_ids.includes(contact_id), 'That contact is not a member.');
    return tree.update(CHANNEL, channel_id, { member_ids: setOf(member_ids, contact_id) });
  }),
];

const messageTools = [
  lists(
    'chat_list_messages',
    'Lists or searches channel messages, newest first, in all channels unless one is named.',
    { channel_id: param.id.optional(), author_id: param.id.optional(), query: param.query },
    ({ channel_id, author_id, query }, tree) => {
      if (channel_id) tree.get(CHANNEL, channel_id);
      if (author_id) tree.get(CONTACT, author_id);
      const me = myId(tree);
      return newestFirst(tree.all(MESSAGE, (message) => matches(query, message.text)))
        .filter((message) => !channel_id || message.channel_id === channel_id)
        .filter((message) => !author_id || message.author_id === author_id)
        .map((message) => ({ ...message, is_mine: message.author_id === me }));
    },
  ),
  writes('chat_post_message', 'Posts in a channel.', { channel_id: param.id, text: param.text }, (args, tree) => {
    tree.get(CHANNEL, args.channel_id);
    return tree.add(MESSAGE, { ...args, author_id: myId(tree), time: tree.stamp(), pinned: false, my_reaction: null });
  }),
  writes('chat_edit_message', 'Rewrites a message of mine.', { message_id: param.id, text: param.text }, (args, tree) =>
    tree.update(MESSAGE, ownMessageId(tree, args.message_id), { text: args.text }),
  ),
  deletes('chat_delete_message', 'Deletes a channel message of mine.', { message_id: param.id }, (args, tree) =>
    tree.remove(MESSAGE, ownMessageId(tree, args.message_id)),
  ),
  writes(
    'chat_react',
    'Sets my reaction to a channel message. "none" takes it off.',
    { message_id: param.id, reaction: z.enum([...REACTIONS, 'none']) },
    ({ message_id, reaction }, tree) =>
      tree.update(MESSAGE, message_id, { my_reaction: reaction === 'none' ? null : reaction }),
  ),
  writes('chat_pin_message', 'Pins or unpins a message.', { message_id: param.id, pinned: z.boolean() }, (args, tree) =>
    tree.update(MESSAGE, args.message_id, { pinned: args.pinned }),
  ),
  lists(
    'chat_list_direct_messages',
    'Lists my direct messages with a contact, newest first.',
    { contact_id: param.id },
    (args, tree) => {
      const { id } = tree.get(CONTACT, args.contact_id);
      return newestFirst(tree.all(DIRECT_MESSAGE, (message) => message.contact_id === id));
    },
  ),
  writes(
    'chat_send_direct_message',
    'Sends a contact a direct message.',
    { contact_id: param.id, text: param.text },
    (args, tree) => {
      tree.get(CONTACT, args.contact_id);
      return tree.add(DIRECT_MESSAGE, { ...args, author_id: myId(tree), time: tree.stamp() });
    },
  ),
];

function fillMessages(tree: Tree, { me, colleagues, projects }: Cast, random: Random): void {
  const addChannel = (name: string, topic: string, people: readonly Person[], texts: readonly string[]): void => {
    const members = [me, ...people].map((person) => contactId(tree, person));
    const channel = tree.add(CHANNEL, { name, topic, member_ids: setOf(members) });
    const pinned = between(0, 2, random);
    texts.forEach((text, index) => {
      const time = later(onDay(-6, 9), index * 500 + between(0, 400, random));
      const author_id = pick(members, random);
      tree.add(MESSAGE, { channel_id: channel.id, author_id, text, time, pinned: index === pinned, my_reaction: null });
    });
  };
  addChannel('general', 'News for the whole office', colleagues, drawn(WORDS.chatter, 14, random));
  for (const { name, aim, channel, team } of projects) {
    const texts = drawn(WORDS.chores, 6, random).map((chore) =>
      fillIn(pick(WORDS.updates, random), { chore, project: name }),
    );
    addChannel(channel, `Work on ${aim}`, team, texts);
  }
  for (const { name, owner } of projects) {
    const id = contactId(tree, owner);
    const text = `Do you have a moment for ${name} this week?`;
    tree.add(DIRECT_MESSAGE, { contact_id: id, author_id: id, text, time: onDay(-3, between(9, 17, random)) });
  }
}

/** Team chat, with its contacts and calendar. */
export const chat: App = {
  name: 'chat',
  tools: [...contactTools, ...channelTools, ...messageTools, ...calendarTools],
  fill(tree, cast, random) {
    fillContacts(tree, cast);
    fillMessages(tree, cast, random);
    fillCalendar(tree, cast, random);
  },
};

import { pick } from '../../../src/base/random.js';
import { CALENDAR, EVENT } from '../apps/calendar.js';
import { CHANNEL, MESSAGE } from '../apps/chat.js';
import { myId } from '../apps/contacts.js';
import { matches, newestFirst } from '../world/app.js';
import { WORDS } from '../world/cast.js';
import { dateOf, spokenDay } from '../world/clock.js';
import { type Link, link, onlyOne } from './steps.js';

const EVENT_LINKS = [
  link({ name: 'work-calendar', tool: 'chat_list_calendars', gives: 'calendar' }, ({ tree }) => {
    const item = onlyOne(tree.all(CALENDAR, ({ name }) => name === 'Work'));
    return item && { item, phrase: 'my Work calendar', input: {} };
  }),
  link({ name: 'said-title', gives: 'eventTitle' }, ({ tree, random }) => {
    const item = pick(tree.all(EVENT), random);
    return { item, phrase: item.room ? `the ${item.title}` : `my calendar entry "${item.title}"` };
  }),
  link({ name: 'title-in-email', tool: 'mail_get', needs: 'email', gives: 'eventTitle' }, ({ tree }, email) => {
    const item = onlyOne(tree.all(EVENT, ({ title }) => email.item.body.includes(title)));
    return item && { item, phrase: `the meeting named in ${email.phrase}`, input: { email_id: email.item.id } };
  }),
  link({ name: 'title-in-note', tool: 'notes_get', needs: 'note', gives: 'eventTitle' }, ({ tree }, note) => {
    const item = onlyOne(tree.all(EVENT, ({ title }) => note.item.body.includes(title)));
    return item && { item, phrase: `the meeting named in ${note.phrase}`, input: { note_id: note.item.id } };
  }),
  link({ name: 'event-by-title', tool: 'chat_list_events', needs: 'eventTitle', gives: 'event' }, (_, title) => ({
    ...title,
    input: { query: title.item.title },
  })),
  link({ name: 'first-meeting', tool: 'chat_list_events', gives: 'event' }, ({ tree, random }) => {
    const item = pick(
      tree.all(EVENT, ({ room }) => room !== null),
      random,
    );
    const day = dateOf(item.start);
    if (tree.all(EVENT, ({ start }) => dateOf(start) === day && start < item.start).length > 0) return undefined;
    return { item, phrase: `my first meeting on ${spokenDay(item.start)}`, input: { from_date: day, to_date: day } };
  }),
  link(
    { name: 'event-by-organiser', tool: 'chat_list_events', needs: 'person', gives: 'event' },
    ({ tree }, person) => {
      const item = onlyOne(tree.all(EVENT, ({ organiser_id }) => organiser_id === person.item.id));
      return (
        item && { item, phrase: `the meeting organised by ${person.phrase}`, input: { organiser_id: person.item.id } }
      );
    },
  ),
];

const CHANNEL_LINKS = [
  link({ name: 'said-channel', gives: 'channelName' }, ({ tree, random }) => {
    const item = pick(tree.all(CHANNEL), random);
    return { item, phrase: `#${item.name}` };
  }),
  link({ name: 'channel-in-note', tool: 'notes_get', needs: 'note', gives: 'channelName' }, ({ tree }, note) => {
    const item = onlyOne(tree.all(CHANNEL, ({ name }) => note.item.body.includes(`#${name}`)));
    return item && { item, phrase: `the channel named in ${note.phrase}`, input: { note_id: note.item.id } };
  }),
  link({ name: 'channel-by-name', tool: 'chat_list_channels', needs: 'channelName', gives: 'channel' }, (_, name) => ({
    ...name,
    input: { query: name.item.name },
  })),
  link({ name: 'channel-by-topic', tool: 'chat_list_channels', gives: 'channel' }, ({ tree, cast, random }) => {
    const { aim } = pick(cast.projects, random);
    const item = onlyOne(tree.all(CHANNEL, ({ topic }) => matches(aim, topic)));
    return item && { item, phrase: `the channel about ${aim}`, input: { query: aim } };
  }),
];

const inChannel = { tool: 'chat_list_messages', needs: 'channel' } as const;

const MESSAGE_LINKS = [
  link({ name: 'latest-message', ...inChannel, gives: 'message' }, ({ tree }, channel) => {
    const [item] = newestFirst(tree.all(MESSAGE, ({ channel_id }) => channel_id === channel.item.id));
    return item && { item, phrase: `the latest message in ${channel.phrase}`, input: { channel_id: item.channel_id } };
  }),
  link({ name: 'pinned-message', ...inChannel, gives: 'message' }, ({ tree }, channel) => {
    const item = onlyOne(tree.all(MESSAGE, ({ channel_id, pinned }) => pinned && channel_id === channel.item.id));
    return item && { item, phrase: `the pinned message in ${channel.phrase}`, input: { channel_id: item.channel_id } };
  }),
  link({ name: 'message-by-words', ...inChannel, gives: 'message' }, ({ tree, random }, channel) => {
    const [query, channel_id] = [pick(WORDS.chores, random), channel.item.id];
    const item = onlyOne(tree.all(MESSAGE, (each) => each.channel_id === channel_id && matches(query, each.text)));
    return (
      item && { item, phrase: `the message about the ${query} in ${channel.phrase}`, input: { channel_id, query } }
    );
  }),
  link({ name: 'my-latest-message', ...inChannel, gives: 'ownMessage' }, ({ tree }, channel) => {
    const [me, channel_id] = [myId(tree), channel.item.id];
    const [item] = newestFirst(tree.all(MESSAGE, (each) => each.channel_id === channel_id && each.author_id === me));
    return item && { item, phrase: `my latest message in ${channel.phrase}`, input: { channel_id } };
  }),
];

export const CHAT_LINKS: readonly Link[] = [...EVENT_LINKS, ...CHANNEL_LINKS, ...MESSAGE_LINKS];

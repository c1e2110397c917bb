import { pick } from '../../../src/base/random.js';
import { CHANNEL, DIRECT_MESSAGE, MESSAGE, REACTIONS } from '../apps/chat.js';
import { CONTACT, myId } from '../apps/contacts.js';
import { setOf } from '../world/app.js';
import { WORDS } from '../world/cast.js';
import { creates, type Goal, goal, removes, updates, type Write } from './steps.js';

const direct = (contact_id: string, text: string): Write => ({
  input: { contact_id, text },
  ...creates(DIRECT_MESSAGE, { contact_id }, { text: [text] }),
});

const posted = (channel_id: string, text: string): Write => ({
  input: { channel_id, text },
  ...creates(MESSAGE, { channel_id, pinned: false }, { text: [text] }),
});

export const CHAT_GOALS: readonly Goal[] = [
  goal({ name: 'message', tool: 'chat_send_direct_message', needs: ['person'] }, ({ random }, person) => {
    const text = pick(WORDS.messages, random);
    return { sentence: `Send the direct message "${text}" to ${person.phrase}.`, write: direct(person.item.id, text) };
  }),
  goal({ name: 'message-fact', tool: 'chat_send_direct_message', needs: ['person', 'fact'] }, (_, person, fact) => ({
    sentence: `Send a direct message to ${person.phrase}, giving ${fact.phrase}.`,
    write: direct(person.item.id, fact.item.value),
  })),
  goal({ name: 'post', tool: 'chat_post_message', needs: ['channel'] }, ({ random }, channel) => {
    const text = pick(WORDS.messages, random);
    return { sentence: `Post "${text}" in ${channel.phrase}.`, write: posted(channel.item.id, text) };
  }),
  goal({ name: 'post-fact', tool: 'chat_post_message', needs: ['channel', 'fact'] }, (_, channel, fact) => ({
    sentence: `Post a message in ${channel.phrase}, giving ${fact.phrase}.`,
    write: posted(channel.item.id, fact.item.value),
  })),
  goal({ name: 'favourite', tool: 'chat_favourite_contact', needs: ['person'] }, (_, { item, phrase }) => ({
    sentence: `Add ${phrase} to my favourite contacts.`,
    write: { input: { contact_id: item.id, favourite: true }, ...updates(CONTACT, item, { favourite: true }) },
  })),
  goal({ name: 'add-member', tool: 'chat_add_member', needs: ['person', 'channel'] }, (_, person, { item, phrase }) => {
    if (item.member_ids.includes(person.item.id)) return undefined;
    return {
      sentence: `Add ${person.phrase} to ${phrase}.`,
      write: {
        input: { channel_id: item.id, contact_id: person.item.id },
        ...updates(CHANNEL, item, { member_ids: setOf([...item.member_ids, person.item.id]) }),
      },
    };
  }),
  goal(
    { name: 'remove-member', tool: 'chat_remove_member', needs: ['person', 'channel'] },
    (_, person, { item, phrase }) => {
      if (!item.member_ids.includes(person.item.id) || item.name === 'general') return undefined;
      return {
        sentence: `Take ${person.phrase} out of ${phrase}.`,
        write: {
          input: { channel_id: item.id, contact_id: person.item.id },
          ...updates(CHANNEL, item, { member_ids: setOf(item.member_ids, person.item.id) }),
        },
      };
    },
  ),
  goal({ name: 'new-channel', tool: 'chat_create_channel', needs: ['person'] }, ({ tree, random }, person) => {
    const name = pick(WORDS.newChannels, random);
    return {
      sentence: `Create the channel #${name} for just me and ${person.phrase}.`,
      write: {
        input: { name, member_ids: [person.item.id] },
        ...creates(CHANNEL, { name, member_ids: setOf([myId(tree), person.item.id]) }),
      },
    };
  }),
  goal({ name: 'topic', tool: 'chat_set_topic', needs: ['channel'] }, ({ random }, { item, phrase }) => {
    const topic = pick(WORDS.topics, random);
    return {
      sentence: `Set the topic of ${phrase} to "${topic}".`,
      write: { input: { channel_id: item.id, topic }, ...updates(CHANNEL, item, { topic }) },
    };
  }),
  goal({ name: 'react', tool: 'chat_react', needs: ['message'] }, ({ tree, random }, { item, phrase }) => {
    if (item.author_id === myId(tree)) return undefined;
    const reaction = pick(REACTIONS, random);
    return {
      sentence: `Put the ${reaction.replace('_', ' ')} reaction on ${phrase}.`,
      write: { input: { message_id: item.id, reaction }, ...updates(MESSAGE, item, { my_reaction: reaction }) },
    };
  }),
  goal({ name: 'pin', tool: 'chat_pin_message', needs: ['message'] }, (_, { item, phrase }) => ({
    sentence: `${item.pinned ? 'Unpin' : 'Pin'} ${phrase}.`,
    write: {
      input: { message_id: item.id, pinned: !item.pinned },
      ...updates(MESSAGE, item, { pinned: !item.pinned }),
    },
  })),
  goal({ name: 'edit-message', tool: 'chat_edit_message', needs: ['ownMessage'] }, ({ random }, { item, phrase }) => {
    const text = pick(WORDS.messages, random);
    return {
      sentence: `Edit ${phrase} so that it says only "${text}".`,
      write: { input: { message_id: item.id, text }, ...updates(MESSAGE, item, { text }) },
    };
  }),
  goal({ name: 'delete-message', tool: 'chat_delete_message', needs: ['ownMessage'] }, (_, { item, phrase }) => ({
    sentence: `Delete ${phrase}.`,
    write: { input: { message_id: item.id }, ...removes(MESSAGE, item) },
  })),
];

import { pick } from '../../../src/base/random.js';
import { NOTE, type Note } from '../apps/notes.js';
import { ACCOUNT, COMMENT, POST } from '../apps/social.js';
import { setOf } from '../world/app.js';
import { WORDS } from '../world/cast.js';
import { creates, type Goal, goal, removes, updates, type Write } from './steps.js';

const newNote = (folder_id: string, title: string, body: string): Write => ({
  input: { folder_id, title, body },
  ...creates(NOTE, { folder_id, title }, { body: [body] }),
});

const appended = (note: Note, text: string): Write => ({
  input: { note_id: note.id, text },
  ...updates(NOTE, note, {}, { body: [...note.body.split('\n'), text] }),
});

export const NOTE_GOALS: readonly Goal[] = [
  goal({ name: 'note', tool: 'notes_create', needs: ['folder'] }, ({ random }, folder) => {
    const [title, body] = [pick(WORDS.noteTitles, random), pick(WORDS.noteLines, random)];
    return {
      sentence: `Make a note titled "${title}" in ${folder.phrase} that says "${body}".`,
      write: newNote(folder.item.id, title, body),
    };
  }),
  goal({ name: 'note-fact', tool: 'notes_create', needs: ['fact', 'folder'] }, ({ random }, fact, folder) => {
    const title = pick(WORDS.noteTitles, random);
    return {
      sentence: `Make a note titled "${title}" in ${folder.phrase}, and write in it ${fact.phrase}.`,
      write: newNote(folder.item.id, title, fact.item.value),
    };
  }),
  goal({ name: 'append', tool: 'notes_append', needs: ['note'] }, ({ random }, { item, phrase }) => {
    const text = pick(WORDS.noteLines, random);
    return { sentence: `Add the line "${text}" to ${phrase}.`, write: appended(item, text) };
  }),
  goal({ name: 'append-fact', tool: 'notes_append', needs: ['fact', 'note'] }, (_, fact, { item, phrase }) => ({
    sentence: `Add a line to ${phrase}, giving ${fact.phrase}.`,
    write: appended(item, fact.item.value),
  })),
  goal({ name: 'rename-note', tool: 'notes_update', needs: ['note'] }, ({ random }, { item, phrase }) => {
    const title = pick(WORDS.noteTitles, random);
    return {
      sentence: `Rename ${phrase} to "${title}".`,
      write: { input: { note_id: item.id, title }, ...updates(NOTE, item, { title }) },
    };
  }),
  goal({ name: 'move-note', tool: 'notes_move', needs: ['note', 'folder'] }, (_, { item, phrase }, folder) => {
    const folder_id = folder.item.id;
    if (folder_id === item.folder_id) return undefined;
    return {
      sentence: `Move ${phrase} to ${folder.phrase}.`,
      write: { input: { note_id: item.id, folder_id }, ...updates(NOTE, item, { folder_id }) },
    };
  }),
  goal({ name: 'tag-note', tool: 'notes_tag', needs: ['note'] }, ({ random }, { item, phrase }) => {
    const add = pick(['urgent', 'later', 'shared'], random);
    return {
      sentence: `Add the tag "${add}" to ${phrase}.`,
      write: { input: { note_id: item.id, add }, ...updates(NOTE, item, { tags: setOf([...item.tags, add]) }) },
    };
  }),
  goal({ name: 'delete-note', tool: 'notes_delete', needs: ['note'] }, (_, { item, phrase }) => ({
    sentence: `Delete ${phrase}.`,
    write: { input: { note_id: item.id }, ...removes(NOTE, item) },
  })),
];

export const SOCIAL_GOALS: readonly Goal[] = [
  goal({ name: 'like', tool: 'social_like_post', needs: ['post'] }, (_, { item, phrase }) => ({
    sentence: `${item.liked ? 'Take my like off' : 'Like'} ${phrase}.`,
    write: { input: { post_id: item.id, liked: !item.liked }, ...updates(POST, item, { liked: !item.liked }) },
  })),
  goal({ name: 'save', tool: 'social_save_post', needs: ['post'] }, (_, { item, phrase }) => ({
    sentence: item.saved ? `Take ${phrase} out of my saved posts.` : `Add ${phrase} to my saved posts.`,
    write: { input: { post_id: item.id, saved: !item.saved }, ...updates(POST, item, { saved: !item.saved }) },
  })),
  goal({ name: 'comment', tool: 'social_add_comment', needs: ['post'] }, ({ random }, { item, phrase }) => {
    const text = pick(WORDS.comments, random);
    return {
      sentence: `Comment "${text}" on ${phrase}.`,
      write: { input: { post_id: item.id, text }, ...creates(COMMENT, { post_id: item.id }, { text: [text] }) },
    };
  }),
  goal({ name: 'follow', tool: 'social_follow', needs: ['account'] }, (_, { item, phrase }) => {
    const following = !item.following;
    return {
      sentence: `On the social feed, ${following ? 'follow' : 'unfollow'} ${phrase}.`,
      write: { input: { account_id: item.id, following }, ...updates(ACCOUNT, item, { following }) },
    };
  }),
  goal({ name: 'delete-post', tool: 'social_delete_post', needs: ['ownPost'] }, (_, { item, phrase }) => ({
    sentence: `Delete ${phrase}.`,
    write: { input: { post_id: item.id }, ...removes(POST, item) },
  })),
];

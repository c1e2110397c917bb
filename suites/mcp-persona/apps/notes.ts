import { z } from 'zod';
import { drawn, pick, type Random } from '../../../src/base/random.js';
import { type App, deletes, lists, matches, needsOneOf, param, reads, setOf, writes } from '../world/app.js';
import { type Cast, WORDS } from '../world/cast.js';
import { contradictoryIf } from '../world/tool-error.js';
import { defineKind, type ItemOf, type Tree } from '../world/tree.js';

export const FOLDER = defineKind('folder', 'fld', { name: z.string() });
export const NOTE = defineKind(
  'note',
  'nte',
  { folder_id: z.string(), title: z.string(), body: z.string(), tags: z.array(z.string()) },
  'folder_id',
);
export type Note = ItemOf<typeof NOTE>;

const tag = param.line.transform((text) => text.replace(/^#/, '').toLowerCase());
const one = { note_id: param.id };

const tools = [
  lists('notes_list_folders', 'Lists my folders of notes.', {}, (_, tree) => tree.all(FOLDER)),
  writes('notes_create_folder', 'Creates a folder.', { name: param.line }, ({ name }, tree) => {
    const taken = tree.all(FOLDER, (folder) => folder.name.toLowerCase() === name.toLowerCase());
    contradictoryIf(taken.length > 0, 'That name is taken.');
    return tree.add(FOLDER, { name });
  }),
  deletes('notes_delete_folder', 'Deletes a folder and all its notes.', { folder_id: param.id }, (args, tree) =>
    tree.remove(FOLDER, args.folder_id),
  ),
  lists(
    'notes_search',
    'Lists notes, or searches their titles and bodies.',
    { query: param.query, folder_id: param.id.optional(), tag: tag.optional() },
    (args, tree) => {
      if (args.folder_id) tree.get(FOLDER, args.folder_id);
      return tree
        .all(NOTE, (note) => matches(args.query, note.title, note.body))
        .filter((note) => !args.folder_id || note.folder_id === args.folder_id)
        .filter((note) => !args.tag || note.tags.includes(args.tag))
        .map(({ id, folder_id, title, tags }) => ({ id, folder_id, title, tags }));
    },
  ),
  reads('notes_get', 'Gives a note with its body.', one, (args, tree) => tree.get(NOTE, args.note_id)),
  writes(
    'notes_create',
    'Creates a note in a folder.',
    { folder_id: param.id, title: param.line, body: param.text, tags: z.array(tag).max(20).default([]) },
    (args, tree) => {
      tree.get(FOLDER, args.folder_id);
      return tree.add(NOTE, { ...args, tags: setOf(args.tags) });
    },
  ),
  writes(
    'notes_update',
    "Replaces a note's title or its whole body.",
    { ...one, title: param.line.optional(), body: param.text.optional() },
    ({ note_id, ...fields }, tree) => {
      needsOneOf(fields, ['title', 'body']);
      return tree.update(NOTE, note_id, fields);
    },
  ),
  writes('notes_append', 'Adds a line at the end of a note.', { ...one, text: param.text }, ({ note_id, text }, tree) =>
    tree.update(NOTE, note_id, { body: `${tree.get(NOTE, note_id).body}\n${text}` }),
  ),
  writes('notes_move', 'Moves a note to another folder.', { ...one, folder_id: param.id }, (args, tree) =>
    tree.update(NOTE, args.note_id, { folder_id: tree.get(FOLDER, args.folder_id).id }),
  ),
  writes(
    'notes_tag',
    'Adds a tag to a note, or removes one.',
    { ...one, add: tag.optional(), remove: tag.optional() },
    ({ note_id, add, remove }, tree) => {
      needsOneOf({ add, remove }, ['add', 'remove']);
      contradictoryIf(add === remove, 'A tag cannot be both added and removed.');
      const { tags } = tree.get(NOTE, note_id);
      return tree.update(NOTE, note_id, { tags: setOf(add ? [...tags, add] : tags, remove) });
    },
  ),
  deletes('notes_delete', 'Deletes a note.', one, (args, tree) => tree.remove(NOTE, args.note_id)),
];

function fill(tree: Tree, { projects }: Cast, random: Random): void {
  const folderNamed = (name: string): string => tree.add(FOLDER, { name }).id;
  const [plans, meetings, home] = [folderNamed('Projects'), folderNamed('Meetings'), folderNamed('Home')];
  folderNamed('Someday');
  for (const project of projects) {
    tree.add(NOTE, {
      folder_id: plans,
      title: `${project.name} overview`,
      body: `Aim: ${project.aim}\nOwner: ${project.owner.name}\nChannel: #${project.channel}`,
      tags: ['work'],
    });
    tree.add(NOTE, {
      folder_id: meetings,
      title: `Questions on ${project.name}`,
      body: `Meeting: ${pick(project.meetings, random)}\nWho will finish the ${pick(WORDS.chores, random)}?`,
      tags: ['work'],
    });
  }
  for (const title of drawn(WORDS.lists, 3, random)) {
    tree.add(NOTE, { folder_id: home, title, body: drawn(WORDS.listLines, 2, random).join('\n'), tags: [] });
  }
}

export const notes: App = { name: 'notes', tools, fill };

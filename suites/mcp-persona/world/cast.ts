import Mustache from 'mustache';
import { at } from '../../../src/base/collections.js';
import { packageJson } from '../../../src/base/paths.js';
import { between, drawn, pick, type Random, seeded } from '../../../src/base/random.js';

type WordList =
  | 'givenNames'
  | 'familyNames'
  | 'companies'
  | 'jobs'
  | 'heads'
  | 'projects'
  | 'aims'
  | 'channelSuffixes'
  | 'meetings'
  | 'newMeetings'
  | 'outings'
  | 'chores'
  | 'updates'
  | 'chatter'
  | 'vendors'
  | 'hobbies'
  | 'hobbyPosts'
  | 'dailyPosts'
  | 'cities'
  | 'lists'
  | 'listLines'
  | 'messages'
  | 'comments'
  | 'subjects'
  | 'noteLines'
  | 'noteTitles'
  | 'topics'
  | 'newChannels'
  | 'distractors';

export const WORDS = packageJson('data', 'mcp-persona', 'vocabulary.json') as Record<WordList, readonly string[]>;

export const ROOMS = ['Aspen', 'Birch', 'Cedar', 'Juniper', 'Maple', 'Willow'] as const;

export interface Person {
  name: string;
  job: string;
  email: string;
  phone: string;
  handle: string;
  hobby: string;
  /** By name. The heads have none. */
  manager?: string;
}

interface Project {
  name: string;
  aim: string;
  channel: string;
  owner: Person;
  /** The owner first. */
  team: readonly Person[];
  /** Titles of its meetings. */
  meetings: readonly string[];
}

/** The people and projects that all of a world's apps share. */
export interface Cast {
  me: Person;
  colleagues: readonly Person[];
  projects: readonly Project[];
}

export function fillIn(template: string, values: object): string {
  return Mustache.render(template, values, undefined, { escape: String });
}

export function dollars(amount: number): string {
  return `$${amount.toLocaleString('en-US')}`;
}

const PEOPLE = 17;
const PROJECTS = 5;

export function castOf(seed: number): Cast {
  const random = seeded('cast', seed);
  const [me, ...colleagues] = peopleOf(random) as [Person, ...Person[]];
  const aims = drawn(WORDS.aims, PROJECTS, random);
  const projects = drawn(WORDS.projects, PROJECTS, random).map((name, index) => {
    const team = drawn(colleagues, 4, random);
    return {
      name,
      aim: at(aims, index),
      channel: `${name.toLowerCase()}-${pick(WORDS.channelSuffixes, random)}`,
      owner: at(team, 0),
      team,
      meetings: drawn(WORDS.meetings, 3, random).map((meeting) => `${name} ${meeting}`),
    };
  });
  return { me, colleagues, projects };
}

function peopleOf(random: Random): Person[] {
  const domain = `${pick(WORDS.companies, random).toLowerCase()}.example`;
  const given = drawn(WORDS.givenNames, PEOPLE - 2, random);
  const families = drawn(WORDS.familyNames, PEOPLE, random);
  const jobs = [...drawn(WORDS.jobs, PEOPLE - WORDS.heads.length, random), ...WORDS.heads];
  const hobbies = drawn(WORDS.hobbies, PEOPLE, random);
  // Two pairs share a given name, so that a careless search finds the wrong one.
  const names = [...given, at(given, 1), at(given, 2)].map((first, index) => `${first} ${families[index]}`);
  const heads = names.slice(-WORDS.heads.length);
  return names.map((name, index) => {
    const [first, last] = name.toLowerCase().split(' ') as [string, string];
    return {
      name,
      job: at(jobs, index),
      // Addresses follow no one pattern, so they have to be looked up.
      email: `${pick([`${first}.${last}`, `${first[0]}${last}`, `${last}.${first[0]}`], random)}${between(2, 98, random)}@${domain}`,
      phone: `${between(201, 989, random)}-555-01${10 + index * 5 + between(0, 4, random)}`,
      handle: `${last.slice(0, 4)}${first.slice(0, 3)}${between(100, 999, random)}`,
      hobby: at(hobbies, index),
      manager: heads.includes(name) ? undefined : pick(heads, random),
    };
  });
}

import { z } from 'zod';
import { at } from '../../../src/base/collections.js';
import { drawn, pick, type Random } from '../../../src/base/random.js';
import { type AppTool, deletes, lists, matches, needsOneOf, param, reads, setOf, writes } from '../world/app.js';
import { type Cast, ROOMS, WORDS } from '../world/cast.js';
import { COMING_WORKDAYS, dateOf, later, onDay } from '../world/clock.js';
import { contradictoryIf } from '../world/tool-error.js';
import { defineKind, type ItemOf, type Tree } from '../world/tree.js';
import { contactId, knownContacts, myId } from './contacts.js';

const room = z.enum(ROOMS);
const RESPONSES = ['accepted', 'declined', 'tentative'] as const;

export const CALENDAR = defineKind('calendar', 'cal', { name: z.string() });
export const EVENT = defineKind(
  'event',
  'evt',
  {
    calendar_id: z.string(),
    title: z.string(),
    start: z.string(),
    end: z.string(),
    room: room.nullable(),
    description: z.string(),
    organiser_id: z.string(),
    attendee_ids: z.array(z.string()),
    my_response: z.enum([...RESPONSES, 'none']),
  },
  'calendar_id',
);
export type CalendarEvent = ItemOf<typeof EVENT>;

function ownEvent(tree: Tree, id: string): CalendarEvent {
  const event = tree.get(EVENT, id);
  contradictoryIf(event.organiser_id !== myId(tree), 'Only its organiser can change or cancel an event.');
  return event;
}

const guests = (tree: Tree, ids: readonly string[]): string[] => setOf(knownContacts(tree, ids), myId(tree));
const checkOrder = (start: string, end: string): void => contradictoryIf(end <= start, 'end must be after start.');

const details = { room: room.optional(), description: z.string().max(5000).optional() };

export const calendarTools: readonly AppTool[] = [
  lists('chat_list_calendars', 'Lists my calendars.', {}, (_, tree) => tree.all(CALENDAR)),
  lists(
    'chat_list_events',
    'Lists events in order of time, from all my calendars unless one is named. Both dates are included.',
    {
      query: param.query,
      calendar_id: param.id.optional(),
      organiser_id: param.id.optional(),
      from_date: param.date.optional(),
      to_date: param.date.optional(),
    },
    ({ query, calendar_id, organiser_id, from_date = '0', to_date = '9' }, tree) => {
      contradictoryIf(to_date < from_date, 'to_date must not be before from_date.');
      if (calendar_id) tree.get(CALENDAR, calendar_id);
      if (organiser_id) knownContacts(tree, [organiser_id]);
      return tree
        .all(EVENT, (event) => matches(query, event.title, event.description))
        .filter((event) => !calendar_id || event.calendar_id === calendar_id)
        .filter((event) => !organiser_id || event.organiser_id === organiser_id)
        .filter(({ start }) => dateOf(start) >= from_date && dateOf(start) <= to_date)
        .sort((a, b) => a.start.localeCompare(b.start))
        .map(({ id, title, start, end }) => ({ id, title, start, end }));
    },
  ),
  reads('chat_get_event', "Gives an event's room, organiser and attendees.", { event_id: param.id }, (args, tree) =>
    tree.get(EVENT, args.event_id),
  ),
  writes(
    'chat_create_event',
    'Creates an event that I organise.',
    {
      calendar_id: param.id,
      title: param.line,
      start: param.time,
      end: param.time,
      attendee_ids: z.array(param.id).max(50).default([]),
      ...details,
    },
    (args, tree) => {
      tree.get(CALENDAR, args.calendar_id);
      checkOrder(args.start, args.end);
      return tree.add(EVENT, {
        ...args,
        room: args.room ?? null,
        description: args.description ?? '',
        organiser_id: myId(tree),
        attendee_ids: guests(tree, args.attendee_ids),
        my_response: 'accepted',
      });
    },
  ),
  writes(
    'chat_update_event',
    'Changes an event that I organise. Fields that are left out stay as they are.',
    {
      event_id: param.id,
      title: param.line.optional(),
      start: param.time.optional(),
      end: param.time.optional(),
      ...details,
    },
    ({ event_id, ...fields }, tree) => {
      needsOneOf(fields, ['title', 'start', 'end', 'room', 'description']);
      const event = ownEvent(tree, event_id);
      checkOrder(fields.start ?? event.start, fields.end ?? event.end);
      return tree.update(EVENT, event_id, fields);
    },
  ),
  writes(
    'chat_invite_attendee',
    'Invites a contact to an event that I organise.',
    { event_id: param.id, contact_id: param.id },
    ({ event_id, contact_id }, tree) =>
      tree.update(EVENT, event_id, {
        attendee_ids: guests(tree, [...ownEvent(tree, event_id).attendee_ids, contact_id]),
      }),
  ),
  writes(
    'chat_remove_attendee',
    'Takes a contact off an event that I organise.',
    { event_id: param.id, contact_id: param.id },
    ({ event_id, contact_id }, tree) => {
      const { attendee_ids } = ownEvent(tree, event_id);
      contradictoryIf(!attendee_ids.includes(contact_id), 'That contact is not an attendee.');
      return tree.update(EVENT, event_id, { attendee_ids: setOf(attendee_ids, contact_id) });
    },
  ),
  writes(
    'chat_respond_to_event',
    "Answers someone else's invitation.",
    { event_id: param.id, response: z.enum(RESPONSES) },
    ({ event_id, response }, tree) => {
      contradictoryIf(tree.get(EVENT, event_id).organiser_id === myId(tree), 'An organiser does not respond.');
      return tree.update(EVENT, event_id, { my_response: response });
    },
  ),
  deletes('chat_cancel_event', 'Cancels and deletes an event that I organise.', { event_id: param.id }, (args, tree) =>
    tree.remove(EVENT, ownEvent(tree, args.event_id).id),
  ),
];

export function fillCalendar(tree: Tree, { me, projects }: Cast, random: Random): void {
  const work = tree.add(CALENDAR, { name: 'Work' });
  const personal = tree.add(CALENDAR, { name: 'Personal' });
  const meetings = projects.flatMap((project) => project.meetings.map((title) => ({ title, project })));
  const everySlot = COMING_WORKDAYS.flatMap((day) => [9, 11, 14].map((hour) => onDay(day, hour)));
  const slots = drawn(everySlot, meetings.length, random);
  meetings.forEach(({ title, project }, index) => {
    const organiser = index % 2 === 0 ? me : pick(project.team, random);
    const invited = [me, ...drawn(project.team, 3, random)].map((person) => contactId(tree, person));
    tree.add(EVENT, {
      calendar_id: work.id,
      title,
      start: at(slots, index),
      end: later(at(slots, index), pick([30, 45, 60], random)),
      room: pick(ROOMS, random),
      description: `Part of our work on ${project.aim}.`,
      organiser_id: contactId(tree, organiser),
      attendee_ids: setOf(invited, contactId(tree, organiser)),
      my_response: organiser === me ? 'accepted' : 'none',
    });
  });
  const evenings = drawn(COMING_WORKDAYS, 3, random).map((day) => onDay(day, 19));
  drawn(WORDS.outings, evenings.length, random).forEach((title, index) => {
    tree.add(EVENT, {
      calendar_id: personal.id,
      title,
      start: at(evenings, index),
      end: later(at(evenings, index), 60),
      room: null,
      description: '',
      organiser_id: myId(tree),
      attendee_ids: [],
      my_response: 'accepted',
    });
  });
}

import { pick } from '../../../src/base/random.js';
import { type CalendarEvent, EVENT } from '../apps/calendar.js';
import { myId } from '../apps/contacts.js';
import { setOf } from '../world/app.js';
import { ROOMS, WORDS } from '../world/cast.js';
import { COMING_WORKDAYS, later, minutesBetween, onDay, spokenTime } from '../world/clock.js';
import { creates, type Goal, goal, removes, type Scene, updates } from './steps.js';

/** Late afternoons are always free, so an agent has no clash to worry about. */
const freeTime = ({ random }: Scene): string => onDay(pick(COMING_WORKDAYS, random), pick([15.5, 16, 16.5], random));

const isMine = ({ tree }: Scene, event: CalendarEvent): boolean => event.organiser_id === myId(tree);
const isMyMeeting = (scene: Scene, event: CalendarEvent): boolean => isMine(scene, event) && event.room !== null;

const RESPONSES = [
  ['accepted', 'Accept'],
  ['declined', 'Decline'],
  ['tentative', 'Answer "tentative" to'],
] as const;

export const CALENDAR_GOALS: readonly Goal[] = [
  goal({ name: 'schedule', tool: 'chat_create_event', needs: ['person', 'calendar'] }, (scene, person, calendar) => {
    const [title, minutes] = [pick(WORDS.newMeetings, scene.random), pick([20, 30, 45], scene.random)];
    const start = freeTime(scene);
    const input = {
      calendar_id: calendar.item.id,
      title,
      start,
      end: later(start, minutes),
      attendee_ids: [person.item.id],
    };
    return {
      sentence: `Put a ${minutes}-minute meeting called "${title}" on ${calendar.phrase} for ${spokenTime(start)}, and invite ${person.phrase}.`,
      write: { input, ...creates(EVENT, input) },
    };
  }),
  goal({ name: 'reschedule', tool: 'chat_update_event', needs: ['event'] }, (scene, { item, phrase }) => {
    if (!isMine(scene, item)) return undefined;
    const start = freeTime(scene);
    const times = { start, end: later(start, minutesBetween(item.start, item.end)) };
    return {
      sentence: `Move ${phrase} to ${spokenTime(start)}, keeping its length.`,
      write: { input: { event_id: item.id, ...times }, ...updates(EVENT, item, times) },
    };
  }),
  goal({ name: 'change-room', tool: 'chat_update_event', needs: ['event'] }, (scene, { item, phrase }) => {
    const room = pick(ROOMS, scene.random);
    if (!isMyMeeting(scene, item) || room === item.room) return undefined;
    return {
      sentence: `Move ${phrase} to the ${room} room.`,
      write: { input: { event_id: item.id, room }, ...updates(EVENT, item, { room }) },
    };
  }),
  goal(
    { name: 'invite', tool: 'chat_invite_attendee', needs: ['person', 'event'] },
    (scene, person, { item, phrase }) => {
      if (!isMyMeeting(scene, item) || item.attendee_ids.includes(person.item.id)) return undefined;
      return {
        sentence: `Invite ${person.phrase} to ${phrase}.`,
        write: {
          input: { event_id: item.id, contact_id: person.item.id },
          ...updates(EVENT, item, { attendee_ids: setOf([...item.attendee_ids, person.item.id]) }),
        },
      };
    },
  ),
  goal(
    { name: 'uninvite', tool: 'chat_remove_attendee', needs: ['person', 'event'] },
    (scene, person, { item, phrase }) => {
      if (!isMine(scene, item) || !item.attendee_ids.includes(person.item.id)) return undefined;
      return {
        sentence: `Take ${person.phrase} off the attendees of ${phrase}.`,
        write: {
          input: { event_id: item.id, contact_id: person.item.id },
          ...updates(EVENT, item, { attendee_ids: setOf(item.attendee_ids, person.item.id) }),
        },
      };
    },
  ),
  goal({ name: 'respond', tool: 'chat_respond_to_event', needs: ['event'] }, (scene, { item, phrase }) => {
    if (isMine(scene, item)) return undefined;
    const [response, verb] = pick(RESPONSES, scene.random);
    return {
      sentence: `${verb} the invitation to ${phrase}.`,
      write: { input: { event_id: item.id, response }, ...updates(EVENT, item, { my_response: response }) },
    };
  }),
  goal({ name: 'cancel', tool: 'chat_cancel_event', needs: ['event'] }, (scene, { item, phrase }) =>
    isMine(scene, item)
      ? { sentence: `Cancel ${phrase}.`, write: { input: { event_id: item.id }, ...removes(EVENT, item) } }
      : undefined,
  ),
];

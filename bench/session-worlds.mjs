// Logs of sessions whose true law is known. The default export is a simulator that follows it, or has a planted fault.
import { createHash } from 'node:crypto';
import { bisect, errorFunction } from 'simple-statistics';

const START = 1_700_000_000;
const HOUR = 3600;

function seeded(...parts) {
  let state = createHash('sha1').update(parts.join(' ')).digest().readUInt32BE(0);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const logistic = (logit) => 1 / (1 + Math.exp(-logit));

export const WORLDS = {
  plain: {},
  'no earlier session': { sessions: 1 },
  'personalised scenes': { isPersonal: true },
  'a log that ends mid-session': { sessions: 2, isCut: true },
  'long sessions': { patience: 2.5 },
};

/** Each changes the law. `likes` are this session's so far, and `logit` is the true one. */
export const SIMULATORS = {
  perfect: {},
  'perfect, stating chances alone': { states: true },
  'never tires': { tiring: 0 },
  'never leaves': { leaving: () => -Infinity },
  'leaves at once': { leaving: () => Infinity },
  'feeds on its own likes': { liking: (logit, likes) => logit + (likes.at(-1) ? 3 : 0) },
  'repeats itself, at the right rate': {
    liking: (logit, likes, random) =>
      likes.length > 0 && random() < 0.4 ? (likes.at(-1) ? Infinity : -Infinity) : logit,
  },
};

const SECONDS = { usual: 2, liked: 0.8, spread: 0.6 };

/** The 10, 50 and 90% quantiles of the seconds, before it is known whether they like it. */
function secondsQuantiles(likeChance) {
  const below = (log) => (1 + errorFunction((log - SECONDS.usual) / SECONDS.spread / Math.SQRT2)) / 2;
  const share = (log) => likeChance * below(log - SECONDS.liked) + (1 - likeChance) * below(log);
  return [0.1, 0.5, 0.9].map((level) => Math.exp(bisect((log) => share(log) - level, -2, 7, 50, 1e-3)));
}

/** People tire with depth, stay after a like, and like a little more just after one. */
function act(user, quality, likes, random, { patience = 0, tiring = 0.5, liking = Number, leaving = Number, states }) {
  const traits = seeded('traits', user);
  const [taste, stamina] = [0.6 * normal(traits), 0.5 * normal(traits)];
  const depth = Math.log2(1 + likes.length);
  const luck = random();
  const like = logistic(liking(-1.8 + taste + 2 * quality + (likes.at(-1) ? 0.3 : 0) - 0.1 * depth, likes, random));
  const leave = (liked) => logistic(leaving(-2 - patience - stamina + tiring * depth - (liked ? 0.6 : 0)));
  const leaves = like * leave(true) + (1 - like) * leave(false);
  if (states) return { probabilities: { liked: like, leaves }, quantiles: { seconds: secondsQuantiles(like) } };
  const liked = luck < like;
  const seconds = Math.round(Math.exp(SECONDS.usual + (liked ? SECONDS.liked : 0) + SECONDS.spread * normal(random)));
  return { answers: { liked, seconds, leaves: random() < leave(liked) }, probabilities: { leaves } };
}

export const COLUMNS = {
  user: 'user',
  time: 'time',
  item: 'item',
  flags: ['liked'],
  amounts: ['seconds'],
  sessionGap: '30m',
};

/** The log as CSV. */
export function sessionLog({ users, seed = 1, sessions = 6, isPersonal = false, isCut = false, patience = 0 }) {
  const lines = ['user,time,item,quality,device,position,liked,seconds'];
  // Every last session is under way in the log's last half hour.
  const end = isCut ? START + 24 * HOUR * (sessions - 1) + 0.6 * HOUR : Infinity;
  for (let place = 0; place < users; place++) {
    const user = `u${seed}-${place}`;
    const random = seeded('log', user);
    const fit = isPersonal ? random() : undefined;
    for (let session = 0; session < sessions; session++) {
      let time = START + 24 * HOUR * session + Math.floor(random() * (isCut ? 0.1 : 20) * HOUR);
      const device = random() < 0.5 ? 'phone' : 'tv';
      for (let [likes, left] = [[], false]; !left && time <= end; time += 5 + Math.floor(random() * 60)) {
        const quality = Number((fit === undefined ? random() : 0.8 * fit + 0.2 * random()).toFixed(2));
        const { liked, seconds, leaves } = act(user, quality, likes, random, { patience }).answers;
        lines.push(
          [
            user,
            time,
            `i${Math.floor(random() * 5000)}`,
            quality,
            device,
            likes.length + 1,
            Number(liked),
            seconds,
          ].join(),
        );
        likes.push(liked);
        left = leaves;
      }
    }
  }
  // One late visit shows how long the log was kept.
  lines.push(`last,${Math.min(end, START + 24 * HOUR * (sessions + 1))},i0,0.5,tv,1,0,5`);
  return lines.join('\n');
}

export default ({ options: { name = 'perfect', patience, cost }, seed }) => ({
  wholePast: true,
  stateless: true,
  answer({ target, recall: { events } }) {
    const session = events.slice(events.findLastIndex(({ outcomes }) => outcomes.leaves === 1) + 1);
    const likes = session.map(({ outcomes }) => outcomes.liked === 1);
    const random = seeded('answer', seed, target.id);
    const made = act(target.user, target.scene.context.quality, likes, random, { patience, ...SIMULATORS[name] });
    return cost === undefined ? made : { ...made, usage: { cost } };
  },
});

// Writes made-up traces in the OmniBehavior layout, at about 700 bytes an event. The same arguments give the same bytes.
//
//     node bench/traces.mjs OUT USERS EVENTS [en|zh] [SEED]
//
// The built-in sample is richer, but it is English alone, and its events are shorter and slower to make.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { between, drawn, pick, seeded } from '../dist/src/base/random.js';
import { LANGUAGES } from './vocabulary.mjs';

const FIRST_DAY = Date.UTC(2025, 8, 1);
const SECONDS = 91 * 86_400;
const VIDEO_ACTS = ['like', 'comment', 'share', 'collect', 'follow'];
/** Each action that carries a count, with the field that holds it. */
const LIVE_ACTS = { like: 'like_cnt', comment: 'comment_cnt', send_gift: 'gift_amount', share: 'share_cnt' };
const AD_ACTS = { activation: 'activation_cnt', submit: 'form_submit_total_cnt', conversion: 'conversion_cnt' };

/** One meeting of a user with a topic. Each user has a rate for each action, and acts more on three favourite topics. */
function meetings(random, language) {
  const rates = new Map();
  const favourites = drawn(language.topics, 3, random);
  const patience = 0.1 + 0.3 * (random() + random());
  const count = (most) => between(0, most, random);
  return () => {
    const topic = pick(language.topics, random);
    const pull = favourites.includes(topic) ? 2.5 : 0.5;
    return {
      topic,
      count,
      chance: (share) => random() < share,
      oneOf: (items) => pick(items, random),
      does(action) {
        if (!rates.has(action)) rates.set(action, 0.002 + 0.4 * random() ** 3);
        return random() < rates.get(action) * pull;
      },
      stays: (seconds) => Math.floor(-Math.log(1 - random()) * seconds * patience * Math.sqrt(pull)),
      // The Chinese release writes some durations with their unit.
      duration: (seconds) => (language.second && random() < 0.5 ? seconds + language.second : seconds),
      words(length) {
        const place = count(length);
        const word = (_, at) => (at === place ? topic : pick(language.words, random));
        return Array.from({ length: length + 1 }, word).join(language.space);
      },
    };
  };
}

const plain = (acts, does) => acts.filter(does).map((type) => ({ type }));
const counted = (acts, does, amount) =>
  Object.entries(acts).flatMap(([type, field]) => (does(type) ? { type, [field]: amount() } : []));

/** Each gives an event's context and actions, with the gaps that the published data has. */
const SCENARIOS = {
  video({ chance, count, does, duration, oneOf, stays, words }) {
    const length = oneOf([0, 9, 14, 22, 35, 48, 70, 130, 280]);
    const seconds = stays(length || 20);
    const text = chance(0.05) ? () => '' : words;
    const completion = chance(0.8) && { is_complete_play: length > 0 && seconds >= length };
    return {
      context: {
        caption: text(8),
        duration: duration(length),
        fans_user_num: count(1e6),
        play_cnt: count(1e5),
        like_cnt: count(1e3),
        ocr: text(20),
        asr: text(60),
      },
      action: [{ type: 'watch', play_duration: duration(seconds), ...completion }, ...plain(VIDEO_ACTS, does)],
    };
  },
  live({ chance, count, does, duration, stays, topic, words }) {
    const acts = counted(LIVE_ACTS, does, () => 1 + count(8));
    const action = [{ type: 'watch', play_duration: duration(stays(chance(0.2) ? 1200 : 60)), play_count: 1 }, ...acts];
    if (does('follow')) action.push({ type: 'follow', is_follow_action: true });
    const cover = { live_cover_content: words(70) };
    if (chance(0.15)) {
      // Where the room has no record, the counters are the viewer's own.
      const { like_cnt = 0, comment_cnt = 0 } = Object.assign({}, ...acts);
      return { context: { live_like_cnt: like_cnt, live_comment_cnt: comment_cnt, ...(chance(0.7) && cover) }, action };
    }
    const sells = chance(0.3);
    if (sells && does('click_cart')) action.push({ type: 'click_cart', is_click_cart_action: chance(0.8) });
    return {
      context: {
        live_title: words(5),
        live_category: topic,
        is_shop_live: sells,
        live_total_user_cnt: count(1e5),
        live_total_view_duration: count(1e11),
        live_like_cnt: count(1e4),
        live_comment_cnt: count(1e3),
        ...cover,
      },
      action,
    };
  },
  ads({ chance, count, does, duration, topic, words }) {
    const watch = chance(0.5) ? { play_duration: duration(count(30)) } : { is_complete_play: true };
    return {
      context: {
        product: words(3),
        industry_main: topic,
        show_cnt: count(5),
        caption: null,
        duration: null,
        ocr_text: words(40),
      },
      action: [
        ...(chance(0.8) ? [{ type: 'watch', ...watch }] : []),
        ...plain(['like', 'comment'], does),
        ...counted(AD_ACTS, does, () => count(2)),
      ],
    };
  },
  shop: ({ chance, count, does, oneOf, topic, words }) => ({
    context: {
      product_id: String(count(1e15)),
      item_title: words(10),
      item_desc: null,
      item_price: count(30_000) / 100,
      category_level1_name: topic,
    },
    action: [
      { type: 'cart', is_add_to_cart: does('cart') },
      ...(chance(0.7) ? [{ type: 'purchase', [oneOf(['is_pay', 'paid'])]: does('purchase') }] : []),
    ],
  }),
  search: ({ chance, count, words }) => ({
    action: [
      { type: 'search', keyword: words(1) },
      { type: 'show', show_cnt: 1 + count(5) },
      ...(chance(0.5) ? [{ type: 'click', click_cnt: 1 }] : []),
    ],
  }),
  service({ count, oneOf, topic, words }, { complaints, replies }) {
    const exchange = () => [
      { role: 'user', content: oneOf(complaints) },
      { role: 'assistant', content: oneOf(replies) },
    ];
    return {
      context: { ticket_category: topic, product_name: words(4), item_price: count(9000) / 100 },
      action: [{ type: 'dialogue', content: Array.from({ length: 1 + count(3) }, exchange).flat() }],
    };
  },
};

function userOf(random, events, language) {
  const meet = meetings(random, language);
  const shares = { video: 55, live: between(5, 40, random), ads: 8, shop: 6, search: 3, service: 2 };
  const urn = Object.entries(shares).flatMap(([name, share]) => Array(share).fill(name));
  const times = Uint32Array.from({ length: events }, () => random() * SECONDS).sort();
  return {
    user_profile: language.profile(between(18, 70, random)),
    action_history: Array.from(times, (_, place) => {
      if (place > 0 && random() < 0.01) times[place] = times[place - 1];
      const scenario = pick(urn, random);
      const timestamp = new Date(FIRST_DAY + times[place] * 1000).toISOString().slice(0, 19).replace('T', ' ');
      return { type: language.scenarios[scenario], timestamp, ...SCENARIOS[scenario](meet(), language) };
    }),
  };
}

/** One file for each user. A larger set holds a smaller one, and the folder appears only when it is whole. */
export function writeTraces(out, users, events, language = 'en', seed = 21) {
  const draft = `${out}.part`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  for (let number = 1; number <= users; number++) {
    const id = `user_${String(number).padStart(5, '0')}`;
    const user = userOf(seeded('traces', seed, number), events, LANGUAGES[language]);
    writeFileSync(join(draft, `${id}.json`), JSON.stringify({ [id]: user }));
  }
  renameSync(draft, out);
  return out;
}

if (process.argv[1] === import.meta.filename) {
  const [out, users, events, language = 'en', seed = 21] = process.argv.slice(2);
  if (!(users > 0 && events > 0 && language in LANGUAGES))
    throw new Error('Usage: node bench/traces.mjs OUT USERS EVENTS [en|zh] [SEED]');
  writeTraces(resolve(out), Number(users), Number(events), language, Number(seed));
}

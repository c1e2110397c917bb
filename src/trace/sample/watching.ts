import type { JsonObject } from '../../base/json.js';
import { between, pick } from '../../base/random.js';
import { around, normal } from './draws.js';
import type { Behaviour, Encounter } from './encounter.js';

export function video({ actor, material: { phrases }, topic, subject, appeal, say, does }: Encounter): Behaviour {
  const { random, warmth, talk, following } = actor;
  const quality = normal(random);
  const duration = Math.min(4 + around(32, 0.8, random), 600);
  const plays = around(40_000, 1.5, random);
  const pull = appeal + 0.4 * quality;
  const stays = does('stay', -0.2 + 1.1 * pull + Math.log(actor.patience));
  const attention = stays ? around(30 * actor.patience * Math.exp(0.2 * pull), 0.6, random) : between(0, 5, random);
  const seconds = Math.min(attention, Math.round(duration * (1 + 0.4 * random())));
  const action: JsonObject[] = [{ type: 'watch', play_duration: seconds, is_complete_play: seconds >= duration }];
  const add = (type: string, logOdds: number): boolean => does(type, logOdds) && action.push({ type }) > 0;
  if (stays) {
    const delight = 0.8 * pull + (add('like', -2.3 + 0.9 * pull + warmth) ? 0.9 : 0);
    add('comment', -4.4 + delight + talk);
    add('share', -4.5 + delight + 0.5 * warmth);
    add('collect', -4 + delight);
    add('download', -5.6 + delight);
    if (add('follow', -5 + delight + 0.5 * warmth)) following.add(topic.name);
  } else {
    if (add('dislike', -3.9 - pull - 0.4 * warmth)) add('report', -2);
    if (following.has(topic.name)) add('unfollow', -4.3 - 0.5 * pull);
  }
  const context = {
    caption: `${say(phrases.captions)} #${topic.name.toLowerCase().replaceAll(' ', '')}`,
    duration: random() < 0.01 ? `${duration}秒` : duration,
    ocr: random() < 0.6 ? say(phrases.overlays) : null,
    asr: random() < 0.85 ? `${say(phrases.openings)} ${subject.tip} ${say(phrases.closings)}` : null,
    fans_user_num: around(20_000, 1.6, random),
    play_cnt: plays,
    like_cnt: Math.round(plays * 0.025 * Math.exp(0.5 * quality)),
  };
  return { type: 'Video Browsing', context: random() < 0.004 ? null : context, action };
}

export function live({ actor, material, topic, subject, errand, appeal, say, does }: Encounter): Behaviour {
  const { random, warmth, talk, following } = actor;
  const { phrases } = material;
  const host = pick(topic.hosts, random);
  const sells = random() < (errand ? 0.8 : 0.35);
  const follows = following.has(host);
  const pull = 0.8 * appeal + 0.5 * actor.leaning(host) + (follows ? 0.5 : 0);
  const stays = does('stay', -0.7 + pull + Math.log(actor.patience));
  const seconds = stays ? around(110 * actor.patience * Math.exp(0.4 * pull), 0.9, random) : between(0, 12, random);
  const action: JsonObject[] = [{ type: 'watch', play_duration: seconds, play_count: 1 }];
  const add = (type: string, logOdds: number, details: JsonObject): boolean =>
    does(type, logOdds) && action.push({ type, ...details }) > 0;
  const own = { like_cnt: around(12, 1.1, random), comment_cnt: around(2, 0.8, random) };
  const liked = stays && add('like', -2.1 + 0.7 * pull + warmth, { like_cnt: own.like_cnt });
  const commented = stays && add('comment', -2.9 + 0.7 * pull + talk, { comment_cnt: own.comment_cnt });
  if (stays) {
    add('send_gift', -4 + 0.9 * pull + Math.log(actor.spending), { gift_amount: around(4, 1, random) });
    add('share', -4.2 + 0.6 * pull + 0.5 * warmth, { share_cnt: 1 });
    if (follows) add('join_group', -4.6 + 0.5 * pull, { join_fans_group_cnt: 1 });
    else if (add('follow', -2.8 + 0.7 * pull + 0.5 * warmth, { is_follow_action: true })) following.add(host);
    if (sells)
      add('click_cart', errand ? 1 : -2 + 0.5 * pull + Math.log(actor.spending), { is_click_cart_action: true });
  } else if (follows && add('unfollow', -2.2 - 0.5 * pull, { is_unfollow_action: true })) following.delete(host);

  const viewers = around(3000, 1.3, random);
  const room = {
    live_title: say(sells ? phrases.shopLiveTitles : phrases.liveTitles, { host }),
    live_category: topic.name,
    is_shop_live: sells,
    live_cover_content: say(phrases.covers, { host }),
    ...(sells && { items: [{ title: subject.product, price: subject.price }] }),
    live_total_user_cnt: viewers,
    live_total_view_duration: viewers * around(200_000, 0.5, random),
    live_like_cnt: around(viewers * 2, 0.6, random),
    live_comment_cnt: around(viewers / 5, 0.6, random),
  };
  // As in real files, some records lose the room and hold only the viewer's own counts.
  const counts = { live_like_cnt: liked ? own.like_cnt : 0, live_comment_cnt: commented ? own.comment_cnt : 0 };
  return { type: 'Live Streaming', context: random() < 0.03 ? counts : room, action };
}

export function ad({ actor, material: { phrases }, topic, subject, errand, appeal, say, does }: Encounter): Behaviour {
  const { random } = actor;
  const forApp = !errand && random() < 0.55;
  const shown = random() < 0.04 ? 0 : around(1.3, 0.5, random);
  const pull = appeal + (actor.haunt === 'ads' ? 0.8 : 0);
  const action: JsonObject[] = [];
  const add = (type: string, logOdds: number, details: JsonObject = {}): boolean =>
    does(type, logOdds) && action.push({ type, ...details }) > 0;
  if (shown > 0 && does('stay', -0.5 + pull)) {
    action.push({ type: 'watch', watch_seconds: around(11 * actor.patience, 0.6, random) });
    add('like', -2.7 + 0.7 * pull + actor.warmth);
    add('comment', -3.9 + 0.6 * pull + actor.talk);
    const converts = forApp
      ? add('activation', -2.9 + 0.7 * pull, { activation_cnt: 1 })
      : add('submit', -3.2 + 0.7 * pull, { form_submit_total_cnt: 1 });
    add('conversion', converts ? 2 : -4.5, { conversion_cnt: 1 });
  } else if (shown > 0 && random() < 0.7) action.push({ type: 'watch', watch_seconds: between(1, 3, random) });
  const context = {
    product: forApp ? topic.app : `${errand?.brand ?? pick(phrases.brands, random)} ${subject.kind.toLowerCase()}`,
    industry_main: topic.industry,
    industry_sub: topic.name,
    caption: say(phrases.adCaptions),
    ocr_text: say(phrases.adOverlays),
    asr_text: null,
    show_cnt: shown,
  };
  return { type: 'Advertisement', context, action };
}

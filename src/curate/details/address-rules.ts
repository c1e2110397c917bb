import { type Rule, rule } from './rule.js';

const { raw } = String;
const anyOf = (words: string): string => words.trim().split(/\s+/).join('|');
/** As in "Street" and "STREET". */
const capitals = (words: string): string =>
  `${words.replace(/\b[a-z]/g, (letter) => letter.toUpperCase())}|${words.toUpperCase()}`;

/** These end little but a street's name, so they count even in lower case. */
const SURE_KINDS = anyOf('street avenue ave road rd boulevard blvd parkway pkwy crescent');
const COMMON_KINDS = `${SURE_KINDS}|${anyOf(`st av lane ln drive dr court ct place pl terrace ter terr way highway hwy circle cir
  square sq close cres gardens gdns grove trail trl row loop plaza plz mews alley aly turnpike tpke expressway expy freeway fwy`)}`;
/** The other kinds that the US and British posts know. They are everyday words too, so they need more to go on. */
const RARE_KINDS =
  anyOf(`acre annex approach arcade bank bayou beach bend bluff branch bridge broadway brook burg bypass camp
  canyon cape causeway center centre chase circle circuit cliff club common corner cottage course court cove creek crest croft cross
  crossing crossroad curve dale dam divide drive end esplanade estate extension fall ferry field flat ford forest forge fork fort garden
  gate gateway glen green grove harbor harbour haven height hill hollow inlet island isle junction key knoll lake land landing lock lodge
  mall manor meadow mill mission motorway mount mountain neck orchard oval overpass parade park parkway pass passage path pike pine plain
  point port prairie promenade quay ramp ranch rapid rest ridge rise river road route run shoal shore skyway spring spur square station
  stream street summit throughway trace track trafficway tunnel underpass union vale valley viaduct view village ville vista walk wall way
  well wharf wynd yard`);
const NOT_A_NAME =
  anyOf(`the a an to of on in for and or my your down up mile miles km hour hours minute minutes min mins day days week
  weeks month months year years best top pack piece pieces pcs inch star stars great easy`);

const HOUSE = raw`(?<![\w.$/-]|\d[,:])\d{1,6}(?:-\d{1,4}| 1/2|-?[A-Za-z])?,?`;
const NAME_WORD = raw`(?:[A-Z][A-Za-z.'’-]{0,20}|\d{1,3}(?:st|nd|rd|th|ST|ND|RD|TH))`;
const PLAIN_NAME = raw`(?:[NSEW]\.? )?(?:(?!(?:${capitals(NOT_A_NAME)}) )(?:[A-Z]['’]?[a-z][A-Za-z'’]{0,20}|\d{1,3}(?:st|nd|rd|th)) ){1,3}`;
const RARE_STREET = `${PLAIN_NAME}(?:${capitals(RARE_KINDS)})s?`;
const COMMON_STREET = `(?:${NAME_WORD} (?:(?:de|del|la) )?){1,4}(?:${capitals(COMMON_KINDS)})`;
const FLAT_WORDS = anyOf('apt apartment suite ste unit flat floor studio room building bldg');
const FLAT = raw`(?:\b(?:${FLAT_WORDS}|${capitals(FLAT_WORDS)})\.? ?#?|# ?)(?:[A-Z]?\d{1,5}[A-Za-z]?|[A-Z])\b`;
const STATES =
  anyOf(`AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK OR
  PA RI SC SD TN TX UT VT VA WA WV WI WY PR GU VI AS MP`);
const BRITISH_CODE = raw`[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}`;
const POSTCODE = raw`(?:[A-Z]{2},? \d{5}(?:-\d{4})?|${BRITISH_CODE}|(?:[A-Z]{2},? )?[A-Z]\d[A-Z] ?\d[A-Z]\d|(?:NSW|VIC|QLD|SA|WA|TAS|NT|ACT) \d{4})\b`;
const TOWN_WORD = `[A-Z][A-Za-z.'’-]{1,24}`;
const TOWN = raw`(?:[,\s]{1,3}${TOWN_WORD}){0,5}[,\s]{1,3}${POSTCODE}`;
const QUARTER = raw`(?:\.? (?:[NS][EW]|[NSEW]|(?:North|South)(?:east|west)?|East|West)\b)?`;
const TAIL = raw`\b${QUARTER}(?:\.?,? ${FLAT})?(?:\.?${TOWN})?`;
const LEAD = raw`(?:${FLAT}[,\s]{1,2})?`;
/** Words after which a number and a name are an address. */
const CUE = raw`\b(?:(?:[Ll]iv(?:e|es|ed|ing)|[Ss]taying|[Ll]ocated) (?:at|on)|(?:[Dd]eliver|[Ss]hip|[Ss]en[dt]|[Mm]ail|[Mm]ov)[a-z]{0,4}(?: [a-z]{1,10}){0,2} to|[Aa]ddress(?: is|:))\s{1,2}`;
const NUMBER_AND_WORD = /\d[A-Za-z]?[,\s]{1,2}\w/;
const NUMBER_AND_NAME = /\d[A-Za-z]?[,\s]{1,2}[A-Z\d]/;

const english = (needs: RegExp, source: string): Rule => rule('address', needs, source, { exactCase: true });

// Words such as 在 and 到 lead up to an address, and are seldom part of one.
const PLACE = raw`(?:(?![我你在到是住寄送往址的了请]|和(?![平浩田谐睦县]))[\u4e00-\u9fff])`;
const COUNT = raw`[\dA-Za-z一二三四五六七八九十百零东西南北甲乙附-]{1,7}`;
const REGION = `(?:${PLACE}{1,8}?(?:省|自治区|市|州|盟|区|县|旗|镇|乡|街道) ?)`;
const BLOCK = '号楼|号院|栋|幢|单元';
const DOOR = `(?:${COUNT}(?:${BLOCK}|号(?!线|链接|宝贝)|弄|座|楼|层|室|组|队|期|区|排|户))`;
const ROAD = raw`${PLACE}{1,10}?\d{0,2}(?:路|街|道|巷|胡同|条|弄)(?:[一二三四五六七八九东西南北中]段)?`;
const ESTATE = `${PLACE}{1,10}?(?:小区|社区|花园|公寓|大厦|广场|家园|中心|新村|苑|村|屯)`;
const INSIDE = raw`(?: ?${DOOR}|${PLACE}{2,8}?${DOOR}){0,5}(?:\d{1,4}(?:-\d{1,4}){1,3}|\d{3,4}(?!\d))?(?:[ ,]{1,2}(?:邮编:? ?)?\d{6}(?!\d))?`;
/** 知道, 一条 and 网路 end as a road does, so a road with no region before it must end in the usual way. */
const LONE_ROAD = raw`${PLACE}{1,8}?\d{0,2}(?:路|街道?|大道|巷|胡同|(?<=[^\d第这那有]{2})[头二三四五六七八九]条)(?:[一二三四五六七八九东西南北中]段)?`;

export const ADDRESS_RULES: readonly Rule[] = [
  english(NUMBER_AND_NAME, `${LEAD}${HOUSE} ${COMMON_STREET}${TAIL}`),
  // Inside a title, where the words around it have capitals too, it is a product or a film.
  english(
    NUMBER_AND_NAME,
    raw`${LEAD}(?<![A-Z][\w']{0,20} )(?!(?:19|20)\d\d )${HOUSE} ${RARE_STREET}${TAIL}(?! [A-Z\d]|-)`,
  ),
  english(
    NUMBER_AND_NAME,
    raw`${FLAT}[,\s]{1,2}(?:${TOWN_WORD} ${TOWN_WORD}, )?(?:${COMMON_STREET}|${RARE_STREET})${TAIL}`,
  ),
  english(NUMBER_AND_NAME, raw`${LEAD}${HOUSE}(?: ${NAME_WORD}){1,4}(?:,? ${FLAT})?${TOWN}`),
  english(
    NUMBER_AND_NAME,
    raw`${HOUSE} (?:[NSEW]\.? |North |South |East |West )?(?:(?:(?:County|State|US|U\.S\.|Old) )?(?:Road|Rd|Route|Rte|Highway|Hwy) \d{1,4}[A-Z]?|(?:Via|Calle|Camino|Avenida|Paseo|Rue|Avenue)(?: (?:de|del|la|las|los|du|des))?(?: ${NAME_WORD}){1,3}|Broadway)${TAIL}`,
  ),
  english(NUMBER_AND_NAME, `${CUE}(?<it>${LEAD}${HOUSE}(?: (?![AP]M\\b)${NAME_WORD}){1,4}${TAIL})`),
  rule(
    'address',
    NUMBER_AND_WORD,
    raw`${HOUSE}(?<!,) (?:(?!(?:${NOT_A_NAME}) )[a-z\d.']{1,20} ){1,3}(?:${SURE_KINDS})\b(?! trip)(?:\.?,? ${FLAT})?`,
  ),
  rule(
    'address',
    NUMBER_AND_WORD,
    raw`${CUE}(?<it>${HOUSE} (?:(?!(?:${NOT_A_NAME}) )[a-z\d.']{1,20} ){1,3}(?:${COMMON_KINDS}|(?:${RARE_KINDS})s?)\b(?:\.?,? ${FLAT})?)`,
  ),
  english(/box/i, raw`\b(?:[Pp]\.? ?[Oo]\.?|(?:PSC|Unit) \d{1,5},?) (?:Box|box|BOX) \d{1,8}(?:${TOWN})?`),
  // A postcode narrows a home to a few doors, even with no street.
  english(
    /[A-Z\d] \d/,
    raw`\b(?:(?:${TOWN_WORD} ){0,2}${TOWN_WORD}, (?:${STATES}) \d{5}(?:-\d{4})?|(?:${TOWN_WORD}, ){0,2}${BRITISH_CODE})\b`,
  ),

  rule('address', /[路街道巷同条]/, `${REGION}{0,4}${LONE_ROAD} ?${DOOR}${INSIDE}`),
  rule('address', /[市区县旗镇]/, raw`${REGION}{2,5}(?:${ROAD}|${ESTATE}) ?(?:${DOOR}|\d{1,5}(?!\d))${INSIDE}`),
  rule('address', /[区园寓厦场心苑村屯]/, `${REGION}{0,4}${ESTATE}${DOOR}${INSIDE}|${REGION}{3,4}${PLACE}{1,6}?村`),
  rule(
    'address',
    /号楼|号院|[栋幢]|单元/,
    raw`${REGION}{0,4}${PLACE}{0,10}?${COUNT}(?:${BLOCK})(?=${DOOR}|\d{3})${INSIDE}`,
  ),
  rule('address', /地址|住址/, raw`(?:地址|住址)[:是为 ]{1,3}(?<it>[\u4e00-\u9fff][\u4e00-\u9fff\w#-]{5,60})`, {
    accepts: (found) => /[省市区县镇村路街号栋室]/.test(found),
  }),
];

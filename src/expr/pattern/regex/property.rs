//! The names that `\p{…}` takes, defined in the notation of regex-syntax, which has the Unicode
//! data.

use regex_syntax::hir::{Class, ClassUnicode, HirKind};

use super::set::class_of;

/// The characters that have a property.
pub(super) fn class(name: &str, unicode_classes: bool, either_case: bool) -> Option<ClassUnicode> {
    let defined =
        |definition: &str| unicode(if either_case { without_case(definition) } else { definition });
    let category = |name: &str| {
        if CATEGORIES.split(' ').any(|category| category == name) {
            return defined(&format!(r"\p{{gc={name}}}"));
        }
        match POSIX.iter().find(|posix| posix.0 == name) {
            Some((_, ascii)) if !(either_case && matches!(name, "Lower" | "Upper")) => {
                Some(class_of(ascii))
            }
            Some(_) => Some(class_of(LETTERS)),
            None => defined(OTHERS.iter().find(|other| other.0 == name)?.1),
        }
    };
    let binary = |name: &str| {
        let names = |known: &&(&str, &str)| {
            known.0.split(' ').any(|known| known.eq_ignore_ascii_case(name))
        };
        defined(BINARY.iter().find(names)?.1)
    };
    match name.split_once('=') {
        Some((key, value)) => match key.to_ascii_lowercase().as_str() {
            "sc" | "script" => script(value),
            "blk" | "block" => block(value),
            "gc" | "general_category" => category(value),
            _ => None,
        },
        None => match name.split_at_checked(2) {
            Some(("In", name)) => block(name),
            Some(("Is", name)) => binary(name).or_else(|| category(name)).or_else(|| script(name)),
            _ if unicode_classes
                && POSIX.iter().any(|posix| posix.0.eq_ignore_ascii_case(name)) =>
            {
                binary(name)
            }
            _ => category(name),
        },
    }
}

/// The characters of a class in regex-syntax's notation.
pub(super) fn unicode(definition: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(definition).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Class(Class::Bytes(class)) => class.to_unicode_class(),
        HirKind::Literal(only) => {
            str::from_utf8(&only.0).ok()?.chars().next().map(|only| class_of(&[(only, only)]))
        }
        _ => None,
    }
}

/// Where case is ignored, the letters of one case stand for those of any.
fn without_case(definition: &str) -> &str {
    match definition {
        r"\p{gc=Lu}" | r"\p{gc=Ll}" | r"\p{gc=Lt}" => r"\p{LC}",
        r"\p{Uppercase}" | r"\p{Lowercase}" | r"\p{Lt}" => r"\p{Cased}",
        _ => definition,
    }
}

fn script(name: &str) -> Option<ClassUnicode> {
    let plain = name.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_');
    plain.then(|| unicode(&format!(r"\p{{sc={name}}}"))).flatten()
}

fn block(name: &str) -> Option<ClassUnicode> {
    let name = name.replace([' ', '_', '-'], "");
    let &(_, first, last) = BLOCKS.iter().find(|block| block.0.eq_ignore_ascii_case(&name))?;
    Some(class_of(&[(first, last)]))
}

const CATEGORIES: &str = "L LC Lu Ll Lt Lm Lo M Mn Me Mc N Nd Nl No Z Zs Zl Zp C Cc Cf Co Cn \
    P Pd Ps Pe Pc Po Pi Pf S Sm Sc Sk So";

const LETTERS: &[(char, char)] = &[('A', 'Z'), ('a', 'z')];

const POSIX: &[(&str, &[(char, char)])] = &[
    ("Alnum", &[('0', '9'), ('A', 'Z'), ('a', 'z')]),
    ("Alpha", LETTERS),
    ("Blank", &[('\t', '\t'), (' ', ' ')]),
    ("Cntrl", &[('\0', '\x1F'), ('\x7F', '\x7F')]),
    ("Digit", &[('0', '9')]),
    ("Graph", &[('!', '~')]),
    ("Lower", &[('a', 'z')]),
    ("Print", &[(' ', '~')]),
    ("Punct", &[('!', '/'), (':', '@'), ('[', '`'), ('{', '~')]),
    ("Space", &[('\t', '\r'), (' ', ' ')]),
    ("Upper", &[('A', 'Z')]),
    ("XDigit", &[('0', '9'), ('A', 'F'), ('a', 'f')]),
];

const OTHERS: &[(&str, &str)] = &[
    ("all", r"\p{Any}"),
    ("ASCII", r"\p{ASCII}"),
    ("Cs", r"\P{Any}"),
    ("L1", r"[\x00-\xFF]"),
    ("LD", r"[\p{L}\p{Nd}]"),
    ("javaAlphabetic", r"\p{Alphabetic}"),
    ("javaDefined", r"\P{Cn}"),
    ("javaDigit", r"\p{Nd}"),
    ("javaIdentifierIgnorable", r"[\p{Cf}\p{Cc}--[\t-\r\x1C-\x1F]]"),
    ("javaIdeographic", r"\p{Ideographic}"),
    ("javaISOControl", r"\p{Cc}"),
    (
        "javaJavaIdentifierPart",
        r"[\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}\p{Cf}\p{Cc}--[\t-\r\x1C-\x1F]]",
    ),
    ("javaJavaIdentifierStart", r"[\p{L}\p{Nl}\p{Sc}\p{Pc}]"),
    ("javaLetter", r"\p{L}"),
    ("javaLetterOrDigit", r"[\p{L}\p{Nd}]"),
    ("javaLowerCase", r"\p{Lowercase}"),
    ("javaMirrored", r"\p{Bidi_Mirrored}"),
    ("javaSpaceChar", r"\p{Z}"),
    ("javaTitleCase", r"\p{Lt}"),
    ("javaUpperCase", r"\p{Uppercase}"),
    ("javaWhitespace", r"[\t-\r\x1C-\x1F\p{Z}--[\xA0\u2007\u202F]]"),
];

/// The names that follow `Is`, in any letter case. Under `(?U)` the POSIX names mean these too.
const BINARY: &[(&str, &str)] = &[
    ("Alnum", r"[\p{Alphabetic}\p{Nd}]"),
    ("Alpha Alphabetic", r"\p{Alphabetic}"),
    ("Assigned", r"\P{Cn}"),
    ("Blank", r"[\t\p{Zs}]"),
    ("Cntrl Control", r"\p{Cc}"),
    ("Digit", r"\p{Nd}"),
    ("Emoji", r"\p{Emoji}"),
    ("Emoji_Component", r"\p{Emoji_Component}"),
    ("Emoji_Modifier", r"\p{Emoji_Modifier}"),
    ("Emoji_Modifier_Base", r"\p{Emoji_Modifier_Base}"),
    ("Emoji_Presentation", r"\p{Emoji_Presentation}"),
    ("Extended_Pictographic", r"\p{Extended_Pictographic}"),
    ("Graph", r"[^\p{Z}\p{Cc}\p{Cn}]"),
    ("Ideographic", r"\p{Ideographic}"),
    ("Join_Control JoinControl", r"\p{Join_Control}"),
    ("Letter", r"\p{L}"),
    ("Lower Lowercase", r"\p{Lowercase}"),
    ("Noncharacter_Code_Point NoncharacterCodePoint", r"\p{Noncharacter_Code_Point}"),
    ("Print", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
    ("Punct Punctuation", r"\p{P}"),
    ("Space White_Space WhiteSpace", r"\p{White_Space}"),
    ("Titlecase", r"\p{Lt}"),
    ("Upper Uppercase", r"\p{Uppercase}"),
    ("Word", r"\w"),
    ("XDigit Hex_Digit HexDigit", r"[\p{Nd}\p{Hex_Digit}]"),
];

/// The blocks in common use. regex-syntax has none.
const BLOCKS: &[(&str, char, char)] = &[
    ("BasicLatin", '\0', '\x7F'),
    ("Latin1Supplement", '\u{80}', '\u{FF}'),
    ("LatinExtendedA", '\u{100}', '\u{17F}'),
    ("LatinExtendedB", '\u{180}', '\u{24F}'),
    ("CombiningDiacriticalMarks", '\u{300}', '\u{36F}'),
    ("Greek", '\u{370}', '\u{3FF}'),
    ("GreekAndCoptic", '\u{370}', '\u{3FF}'),
    ("Cyrillic", '\u{400}', '\u{4FF}'),
    ("Armenian", '\u{530}', '\u{58F}'),
    ("Hebrew", '\u{590}', '\u{5FF}'),
    ("Arabic", '\u{600}', '\u{6FF}'),
    ("Devanagari", '\u{900}', '\u{97F}'),
    ("Thai", '\u{E00}', '\u{E7F}'),
    ("LatinExtendedAdditional", '\u{1E00}', '\u{1EFF}'),
    ("GreekExtended", '\u{1F00}', '\u{1FFF}'),
    ("GeneralPunctuation", '\u{2000}', '\u{206F}'),
    ("CurrencySymbols", '\u{20A0}', '\u{20CF}'),
    ("MiscellaneousSymbols", '\u{2600}', '\u{26FF}'),
    ("Dingbats", '\u{2700}', '\u{27BF}'),
    ("CJKSymbolsAndPunctuation", '\u{3000}', '\u{303F}'),
    ("Hiragana", '\u{3040}', '\u{309F}'),
    ("Katakana", '\u{30A0}', '\u{30FF}'),
    ("CJKUnifiedIdeographs", '\u{4E00}', '\u{9FFF}'),
    ("HangulSyllables", '\u{AC00}', '\u{D7AF}'),
    ("HalfwidthAndFullwidthForms", '\u{FF00}', '\u{FFEF}'),
    ("MiscellaneousSymbolsAndPictographs", '\u{1F300}', '\u{1F5FF}'),
    ("Emoticons", '\u{1F600}', '\u{1F64F}'),
];

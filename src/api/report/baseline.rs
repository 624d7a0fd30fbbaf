//! The findings that a team has accepted for now, so that only new ones fail its build.
//!
//! A finding has three fingerprints, from the strictest to the loosest. Each recorded finding hides
//! at most one present finding, and the strictest match is made first, so that of two alike the new
//! one is the one reported.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::findings::{CheckedFile, Passage};
use crate::base::diagnostic::Diagnostic;
use crate::import::codes::{DAMAGED_PROJECT, MISPLACED_TIMER, UNREADABLE_FILE, UNUSABLE_SCHEDULE};
use crate::timer::codes::{DUPLICATE_NAME, EMPTY_TIMER, MISSING_KEY};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
/// The file that `check --baseline` reads.
pub struct BaselineFile {
    version: u32,
    findings: Vec<KnownFinding>,
}

/// Only the fingerprints are compared. The rest is for whoever reviews a change to the file.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct KnownFinding {
    file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    place: Option<String>,
    code: String,
    message: String,
    fingerprints: [String; 3],
}

impl BaselineFile {
    /// What could not be read is never recorded, as it would hide all that was not checked.
    pub(crate) fn of(files: &[CheckedFile]) -> Self {
        let recordable =
            |it: &KnownFinding| ![UNREADABLE_FILE.name, DAMAGED_PROJECT.name].contains(&&*it.code);
        let mut findings: Vec<_> = files.iter().flat_map(findings_of).filter(recordable).collect();
        findings.sort();
        Self { version: VERSION, findings }
    }

    /// Reads one, or says why the text is none.
    pub fn parse(json: &str) -> Result<Self, String> {
        match serde_json::from_str::<Self>(json) {
            Ok(baseline) if baseline.version == VERSION => Ok(baseline),
            Ok(_) => Err("this baseline is from another release of duetime".to_owned()),
            Err(error) => Err(format!("this is no baseline: {error}")),
        }
    }

    /// Takes the known findings out of `files`, and gives their number.
    pub(crate) fn hide(&self, files: &mut [CheckedFile]) -> usize {
        let present: Vec<KnownFinding> = files.iter().flat_map(findings_of).collect();
        let checked: HashSet<String> = files.iter().map(CheckedFile::path).collect();
        // A file that exists and was not checked may still have its findings.
        let may_have_moved =
            |it: &KnownFinding| checked.contains(&it.file) || !Path::new(&it.file).exists();
        let mut unused: Vec<_> = self.findings.iter().filter(|it| may_have_moved(it)).collect();
        let mut is_known = vec![false; present.len()];
        for strictness in 0..3 {
            let mut alike = HashMap::<&str, Vec<&KnownFinding>>::default();
            for known in unused {
                alike.entry(&known.fingerprints[strictness]).or_default().push(known);
            }
            for (finding, is_known) in present.iter().zip(&mut is_known).filter(|(_, is)| !**is) {
                *is_known =
                    alike.get_mut(&*finding.fingerprints[strictness]).and_then(Vec::pop).is_some();
            }
            unused = alike.into_values().flatten().collect();
            unused.sort();
        }
        let mut verdicts = is_known.iter();
        for passage in files.iter_mut().flat_map(|file| &mut file.passages) {
            passage.diagnostics.retain(|_| verdicts.next() == Some(&false));
        }
        is_known.iter().filter(|is_known| **is_known).count()
    }
}

fn findings_of(file: &CheckedFile) -> impl Iterator<Item = KnownFinding> {
    let path = file.path();
    let all =
        file.passages.iter().flat_map(|it| it.diagnostics.iter().map(move |found| (it, found)));
    all.map(move |(passage, diagnostic)| KnownFinding {
        file: path.clone(),
        place: passage.place().map(str::to_owned),
        code: diagnostic.code.name.to_owned(),
        message: diagnostic.message.clone(),
        fingerprints: fingerprints(&path, passage, diagnostic),
    })
}

/// Of a finding as it stands; wherever it has moved; and whatever the names in it have become.
pub(super) fn fingerprints(path: &str, passage: &Passage, found: &Diagnostic) -> [String; 3] {
    // These point at an element's name, and a new name does not mend them.
    let about_element =
        [&DUPLICATE_NAME, &EMPTY_TIMER, &MISPLACED_TIMER, &MISSING_KEY, &UNUSABLE_SCHEDULE];
    let (code, marked) = (found.code.name, found.span.of(&passage.text));
    let place = passage.place().unwrap_or_default();
    let element = passage.in_project.as_ref().and_then(|in_project| in_project.element);
    let owner = element.map_or(path.to_owned(), |id| id.to_string());
    let value = if passage.in_project.is_some() {
        &passage.text
    } else {
        value_around(&passage.text, found)
    };
    let exact = hash(&[code, &owner, if element.is_some() { "" } else { place }, value, marked]);
    if about_element.contains(&found.code) {
        return [exact, hash(&[code, value, marked, &found.message]), hash(&[code, &owner])];
    }
    // An unknown name under another name is another error.
    let subject =
        if code.starts_with("unknown-") { marked.to_owned() } else { without_names(marked) };
    [exact, hash(&[code, value, marked]), hash(&[code, &owner, &without_names(value), &subject])]
}

/// The TOML string, XML attribute or XML text that holds a diagnostic, as far as that is on its line.
fn value_around<'a>(text: &'a str, found: &Diagnostic) -> &'a str {
    const REACH: usize = 500;
    let is_edge = |character| matches!(character, '"' | '<' | '>' | '\n');
    let [start, end] = [found.span.start, found.span.end].map(|at| text.floor_char_boundary(at));
    let before =
        text[text.ceil_char_boundary(start.saturating_sub(REACH))..start].rsplit(is_edge).next();
    let after = text[end..text.floor_char_boundary(end + REACH)].split(is_edge).next();
    text.get(start - before.map_or(0, str::len)..end + after.map_or(0, str::len))
        .unwrap_or_default()
}

/// A text without the variables, paths and qualified names that Studio Pro rewrites on a rename.
fn without_names(text: &str) -> String {
    let words = text.split_inclusive(|it: char| !it.is_alphanumeric() && !"_$@/.".contains(it));
    let plain = words.map(|word| {
        let is_name = word.starts_with(['$', '@'])
            || word.starts_with(char::is_alphabetic) && word.contains('.');
        if is_name {
            word.trim_start_matches(|it: char| it.is_alphanumeric() || "_$@/.".contains(it))
        } else {
            word
        }
    });
    plain.collect()
}

/// FNV-1a, which is the same in every release and on every machine. Space does not count.
fn hash(parts: &[&str]) -> String {
    let bytes =
        parts.iter().flat_map(|part| part.split_whitespace().flat_map(str::bytes).chain([0]));
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", bytes.fold(0xcbf2_9ce4_8422_2325, step))
}

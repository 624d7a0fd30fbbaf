//! The regular expressions of Java's `Pattern`, in bounded time.
//!
//! A pattern is read into a tree, which runs on the first of three engines that can take it: a
//! substring search, regex-automata's lazy DFA, or a backtracking machine. The machine is our own
//! because no library's counts all the work it does, and a budget needs that.

mod anchor;
mod automaton;
mod backtrack;
mod class;
mod escape;
mod program;
mod property;
mod set;
mod syntax;
mod tree;

use std::ops::Range;

use memchr::memmem::Finder;

use self::anchor::Anchor;
use self::automaton::Automaton;
use self::backtrack::Backtracker;
use self::program::Program;
use self::tree::RegexNode;
use crate::base::limits::{Budget, Exhausted};
use crate::base::string::Text;
use crate::expr::pattern::error::{PatternError, check_length};

/// A regular expression in Java's dialect.
///
/// ```
/// use duetime::limits::Budget;
/// use duetime::pattern::Regex;
///
/// let budget = Budget::default();
/// assert!(Regex::whole(r"\d{4} ?[A-Z]{2}", &budget)?.is_match("3011 AB", &budget)?);
///
/// let humps = Regex::anywhere("(?<=[a-z])(?=[A-Z])", &budget)?;
/// assert_eq!(humps.replace("dueDateTime", " ", usize::MAX, &budget)?, "due Date Time");
/// # Ok::<(), duetime::pattern::PatternError>(())
/// ```
#[derive(Debug)]
pub struct Regex {
    strategy: Strategy,
    whole: bool,
}

#[derive(Debug)]
enum Strategy {
    Literal(Box<Finder<'static>>),
    General { automaton: Option<Box<Automaton>>, program: Program },
}

impl Regex {
    /// Compiles a pattern that must match all of a text.
    ///
    /// # Errors
    /// Fails if the pattern is not valid, or passes a limit.
    pub fn whole(pattern: &str, budget: &Budget<'_>) -> Result<Self, PatternError> {
        Self::new(pattern, true, budget)
    }

    /// Compiles a pattern that may match any part of a text.
    ///
    /// # Errors
    /// Fails if the pattern is not valid, or passes a limit.
    pub fn anywhere(pattern: &str, budget: &Budget<'_>) -> Result<Self, PatternError> {
        Self::new(pattern, false, budget)
    }

    fn new(pattern: &str, whole: bool, budget: &Budget<'_>) -> Result<Self, PatternError> {
        const STEPS_FOR_A_BYTE: u64 = 100;
        check_length(pattern, budget.limits)?;
        budget.spend(pattern.len() as u64 * STEPS_FOR_A_BYTE)?;
        let mut tree = syntax::parse(pattern, budget)?;
        if let Some(literal) = tree.literal() {
            let finder = Box::new(Finder::new(&literal).into_owned());
            return Ok(Self { strategy: Strategy::Literal(finder), whole });
        }
        if whole {
            tree = RegexNode::Sequence(vec![
                RegexNode::Anchor(Anchor::Start),
                tree,
                RegexNode::Anchor(Anchor::End),
            ]);
        }
        let automaton = Automaton::new(&tree, whole, budget)?.map(Box::new);
        Ok(Self { strategy: Strategy::General { automaton, program: Program::new(tree) }, whole })
    }

    /// Whether the pattern matches.
    ///
    /// # Errors
    /// Fails when the budget runs out.
    pub fn is_match(&self, text: &str, budget: &Budget<'_>) -> Result<bool, PatternError> {
        let mut found = false;
        self.each_match(text, 1, budget, |_| {
            found = true;
            Ok(())
        })?;
        Ok(found)
    }

    /// Replaces the first `most` matches by `with`, in which `$1` and `\` mean nothing special.
    ///
    /// # Errors
    /// Fails when the budget runs out, or the result passes
    /// [`Limits::string_bytes`](crate::Limits::string_bytes).
    pub fn replace(
        &self,
        text: &str,
        with: &str,
        most: usize,
        budget: &Budget<'_>,
    ) -> Result<Text, PatternError> {
        const STEPS_FOR_A_PIECE: u64 = 15;
        let mut result = Text::default();
        let mut append = |piece: &str| {
            if piece.len() > budget.limits.string_bytes - result.len() {
                return Err(PatternError::ResultTooLong(budget.limits.string_bytes));
            }
            budget.spend(STEPS_FOR_A_PIECE + piece.len() as u64 / 2)?;
            result.push_str(piece);
            Ok(())
        };
        let mut done = 0;
        self.each_match(text, most, budget, |found| {
            append(&text[done..found.start])?;
            done = found.end;
            append(with)
        })?;
        append(&text[done..])?;
        Ok(result)
    }

    #[inline]
    fn each_match(
        &self,
        text: &str,
        most: usize,
        budget: &Budget<'_>,
        visit: impl FnMut(Range<usize>) -> Result<(), PatternError>,
    ) -> Result<(), PatternError> {
        let most = if self.whole { most.min(1) } else { most };
        match &self.strategy {
            Strategy::Literal(finder) => {
                budget.spend(text.len() as u64)?;
                let length = finder.needle().len();
                let fits = !self.whole || text.len() == length;
                let find = |from: usize, _| {
                    let start = fits.then(|| finder.find(&text.as_bytes()[from..])).flatten();
                    Ok(start.map(|start| from + start..from + start + length))
                };
                step_through(text, most, find, visit)
            }
            Strategy::General { automaton, program } => {
                let mut scanner = automaton.as_ref().and_then(|automaton| automaton.scan(text));
                let mut machine = None;
                let find = |from, last_end| {
                    if let Some(found) =
                        scanner.as_mut().and_then(|scanner| scanner.find(from, budget))
                    {
                        return found;
                    }
                    scanner = None;
                    machine
                        .get_or_insert_with(|| Backtracker::new(program, text, budget))
                        .find(from, last_end)
                };
                step_through(text, most, find, visit)
            }
        }
    }
}

/// Visits matches as Java does, where an empty one may directly follow another that is not empty.
///
/// `find` takes the place to search from, and the end of the match before.
#[inline]
fn step_through(
    text: &str,
    most: usize,
    mut find: impl FnMut(usize, usize) -> Result<Option<Range<usize>>, Exhausted>,
    mut visit: impl FnMut(Range<usize>) -> Result<(), PatternError>,
) -> Result<(), PatternError> {
    let (mut from, mut last_end) = (0, 0);
    for _ in 0..most {
        let Some(found) = find(from, last_end)? else { break };
        let empty = found.is_empty();
        last_end = found.end;
        visit(found)?;
        if empty && last_end == text.len() {
            break;
        }
        from = text.ceil_char_boundary(last_end + usize::from(empty));
    }
    Ok(())
}

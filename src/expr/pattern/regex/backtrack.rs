//! The backtracking machine, which pays for every step it takes and every byte it reads.

use std::ops::Range;

use super::program::{Instruction, Program};
use super::set::{Folding, Set};
use super::tree::{AtomicKind, Quantifier};
use crate::base::limits::{Budget, Exhausted};

const COST_OF_A_STEP: u64 = 8;
const COST_OF_A_BYTE: u64 = 2;
const COST_OF_A_FOLD: u64 = 60;
/// About 100 MB, which holds a million rounds of a loop.
const MOST_FRAMES: usize = 1 << 22;

/// A place in the text, with the end of a capture or the rounds of a loop.
type Register = (usize, usize);
const UNSET: Register = (usize::MAX, 0);

pub(super) struct Backtracker<'a> {
    program: &'a Program,
    text: &'a str,
    budget: &'a Budget<'a>,
    registers: Vec<Register>,
    stack: Vec<Fallback>,
    last_end: usize,
}

/// What to do when the way ahead fails. Steps and registers are far fewer than 2^32.
enum Fallback {
    Retry {
        step: u32,
        at: usize,
    },
    /// A greedy run ends at `at`, and may give characters back as far as `floor`.
    Shrink {
        step: u32,
        at: usize,
        floor: usize,
    },
    /// A lazy run ends at `at`, and may take `left` more characters.
    Grow {
        step: u32,
        at: usize,
        left: usize,
    },
    Restore {
        register: u32,
        value: Register,
    },
}

impl<'a> Backtracker<'a> {
    pub fn new(program: &'a Program, text: &'a str, budget: &'a Budget<'a>) -> Self {
        Self { program, text, budget, registers: Vec::new(), stack: Vec::new(), last_end: 0 }
    }

    /// The first match at or after `from`.
    pub fn find(
        &mut self,
        from: usize,
        last_end: usize,
    ) -> Result<Option<Range<usize>>, Exhausted> {
        self.budget.spend(self.program.registers as u64)?;
        self.registers.clear();
        self.registers.resize(self.program.registers, UNSET);
        self.last_end = last_end;
        let last_start = if self.program.anchored { 0 } else { self.text.len() };
        for start in (from..=last_start).filter(|&start| self.text.is_char_boundary(start)) {
            if let Some(end) = self.run(0, start, None)? {
                return Ok(Some(start..end));
            }
        }
        Ok(None)
    }

    /// Where the first way through the steps to an `Accept` ends, which must be `goal` if given.
    fn run(
        &mut self,
        mut step: usize,
        mut at: usize,
        goal: Option<usize>,
    ) -> Result<Option<usize>, Exhausted> {
        let base = self.stack.len();
        loop {
            self.budget.spend(COST_OF_A_STEP)?;
            let mut next = step + 1;
            let reached = match &self.program.steps[step] {
                Instruction::Accept if goal.is_none_or(|goal| goal == at) => {
                    self.stack.truncate(base);
                    return Ok(Some(at));
                }
                Instruction::Accept => None,
                Instruction::Char(wanted) => {
                    self.text[at..].starts_with(*wanted).then(|| at + wanted.len_utf8())
                }
                Instruction::Run(set, count) => self.take_run(step, at, set, *count)?,
                Instruction::Anchor(anchor) => {
                    self.budget.spend(COST_OF_A_STEP)?;
                    anchor.holds(self.text, at, self.last_end, self.budget)?.then_some(at)
                }
                Instruction::Reference(group, case) => self.take_again(at, *group, *case)?,
                Instruction::Fork(other) => {
                    self.keep(Fallback::Retry { step: *other as u32, at }).map(|()| Some(at))?
                }
                Instruction::Jump(target) => {
                    next = *target;
                    Some(at)
                }
                Instruction::Mark(register) => self.store(*register, (at, 0)).map(|()| Some(at))?,
                Instruction::Round(register) => self
                    .store(*register, (at, self.registers[*register].1 + 1))
                    .map(|()| Some(at))?,
                Instruction::Capture { mark, group } => {
                    self.store(*group, (self.registers[*mark].0, at)).map(|()| Some(at))?
                }
                Instruction::Loop { register, count, exit } => {
                    next =
                        self.choose_round(self.registers[*register], *count, [next, *exit], at)?;
                    Some(at)
                }
                Instruction::Atomic { kind, next: after } => {
                    next = *after;
                    self.take_atomic(*kind, step + 1, at)?
                }
            };
            (step, at) = match reached.map(|at| (next, at)).or_else(|| self.back_up(base)) {
                Some(state) => state,
                None => return Ok(None),
            };
        }
    }

    /// The step and the place of the latest choice that has another way left.
    #[inline]
    fn back_up(&mut self, base: usize) -> Option<(usize, usize)> {
        while self.stack.len() > base {
            match self.stack.pop()? {
                Fallback::Restore { register, value } => self.registers[register as usize] = value,
                Fallback::Retry { step, at } => return Some((step as usize, at)),
                Fallback::Shrink { step, at, floor } => {
                    let at = self.text.floor_char_boundary(at - 1);
                    if at > floor {
                        self.stack.push(Fallback::Shrink { step, at, floor });
                    }
                    return Some((step as usize + 1, at));
                }
                Fallback::Grow { step, at, left } => {
                    if let Instruction::Run(set, _) = &self.program.steps[step as usize]
                        && let (at, 1) = self.span(at, set, left.min(1))
                    {
                        self.stack.push(Fallback::Grow { step, at, left: left - 1 });
                        return Some((step as usize + 1, at));
                    }
                }
            }
        }
        None
    }

    #[inline]
    fn keep(&mut self, fallback: Fallback) -> Result<(), Exhausted> {
        if self.stack.len() == MOST_FRAMES {
            return Err(Exhausted);
        }
        self.stack.push(fallback);
        Ok(())
    }

    #[inline]
    fn store(&mut self, register: usize, value: Register) -> Result<(), Exhausted> {
        let value = std::mem::replace(&mut self.registers[register], value);
        self.keep(Fallback::Restore { register: register as u32, value })
    }

    /// Where up to `most` characters of a set end, and how many there are.
    #[inline]
    fn span(&self, at: usize, set: &Set, most: usize) -> (usize, usize) {
        let members = self.text[at..].chars().take(most).take_while(|&found| set.contains(found));
        members.fold((at, 0), |(end, count), found| (end + found.len_utf8(), count + 1))
    }

    #[inline]
    fn take_run(
        &mut self,
        step: usize,
        at: usize,
        set: &Set,
        count: Quantifier,
    ) -> Result<Option<usize>, Exhausted> {
        let (step, left) = (step as u32, count.most - count.least);
        let (floor, taken) = self.span(at, set, count.least);
        let enough = taken == count.least;
        let (end, _) = self.span(floor, set, if enough && count.greedy { left } else { 0 });
        self.budget.spend((end - at) as u64 * COST_OF_A_BYTE)?;
        if end > floor {
            self.keep(Fallback::Shrink { step, at: end, floor })?;
        } else if enough && !count.greedy {
            self.keep(Fallback::Grow { step, at: end, left })?;
        }
        Ok(enough.then_some(end))
    }

    /// Takes what a group captured, if it has.
    fn take_again(
        &self,
        mut at: usize,
        group: usize,
        case: Folding,
    ) -> Result<Option<usize>, Exhausted> {
        let (start, end) = self.registers[group];
        let Some(captured) = self.text.get(start..end) else { return Ok(None) };
        let mut ahead = self.text[at..].chars();
        for wanted in captured.chars() {
            self.budget.spend(if case == Folding::Unicode {
                COST_OF_A_FOLD
            } else {
                COST_OF_A_BYTE
            })?;
            match ahead.next() {
                Some(found) if case.same(wanted, found) => at += found.len_utf8(),
                _ => return Ok(None),
            }
        }
        Ok(Some(at))
    }

    /// The step to take at the top of a loop. As in Java, a round that took nothing is the last.
    #[inline]
    fn choose_round(
        &mut self,
        (round_start, rounds): Register,
        count: Quantifier,
        [again, exit]: [usize; 2],
        at: usize,
    ) -> Result<usize, Exhausted> {
        if rounds == count.most || rounds > 0 && round_start == at {
            return Ok(exit);
        }
        if rounds < count.least {
            return Ok(again);
        }
        let (first, second) = if count.greedy { (again, exit) } else { (exit, again) };
        self.keep(Fallback::Retry { step: second as u32, at })?;
        Ok(first)
    }

    fn take_atomic(
        &mut self,
        kind: AtomicKind,
        first: usize,
        at: usize,
    ) -> Result<Option<usize>, Exhausted> {
        let (found, wanted) = match kind {
            AtomicKind::Group => return self.run(first, at, None),
            AtomicKind::Ahead { wanted } => (self.run(first, at, None)?.is_some(), wanted),
            AtomicKind::Behind { wanted, lengths } => (self.ends_at(first, at, lengths)?, wanted),
        };
        Ok((found == wanted).then_some(at))
    }

    /// Whether a look-behind matches, trying its shortest length first.
    fn ends_at(
        &mut self,
        first: usize,
        at: usize,
        (least, most): (usize, usize),
    ) -> Result<bool, Exhausted> {
        self.budget.spend(least.min(at) as u64 * COST_OF_A_BYTE)?;
        let earlier = self.text[..at].char_indices().rev().map(|(start, _)| start);
        for start in std::iter::once(at).chain(earlier).take(most.saturating_add(1)).skip(least) {
            if self.run(first, start, Some(at))?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

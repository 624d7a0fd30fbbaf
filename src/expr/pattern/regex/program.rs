//! Instructions for the backtracking machine. Their number grows only with the pattern's length.

use super::anchor::Anchor;
use super::set::{Folding, Set, class_of};
use super::tree::{AtomicKind, Quantifier, RegexNode};

#[derive(Debug)]
pub(super) struct Program {
    pub steps: Vec<Instruction>,
    /// How many registers the steps use: first one for each group, then others.
    pub registers: usize,
    /// Whether a match can begin only at the start of the text.
    pub anchored: bool,
}

/// A step goes on to the next unless it says otherwise.
#[derive(Debug)]
pub(super) enum Instruction {
    Char(char),
    /// Some characters of a set.
    Run(Set, Quantifier),
    Anchor(Anchor),
    /// Goes on, and to that step if this leads nowhere.
    Fork(usize),
    Jump(usize),
    /// Puts the place, and a count of 0, in a register.
    Mark(usize),
    /// Captures the text since a mark.
    Capture {
        mark: usize,
        group: usize,
    },
    Reference(usize, Folding),
    /// Chooses between another round, which is the next step, and the exit.
    Loop {
        register: usize,
        count: Quantifier,
        exit: usize,
    },
    /// Notes the place at which a round begins, and counts it.
    Round(usize),
    /// Matches the following steps on their own, up to their `Accept`, and goes on at `next`.
    Atomic {
        kind: AtomicKind,
        next: usize,
    },
    Accept,
}

impl Program {
    pub fn new(tree: RegexNode) -> Self {
        let anchored = matches!(
            (&tree, tree.children()),
            (RegexNode::Sequence(_), [RegexNode::Anchor(Anchor::Start), ..])
        );
        let groups = last_reference(&tree) + 1;
        let mut compiler = Assembler { steps: Vec::new(), registers: groups, groups };
        compiler.add(tree);
        compiler.steps.push(Instruction::Accept);
        Self { steps: compiler.steps, registers: compiler.registers, anchored }
    }
}

fn last_reference(node: &RegexNode) -> usize {
    match node {
        RegexNode::Reference(group, _) => *group,
        _ => node.children().iter().map(last_reference).max().unwrap_or(0),
    }
}

struct Assembler {
    steps: Vec<Instruction>,
    registers: usize,
    /// No reference reads a group from this number on, so those need not capture.
    groups: usize,
}

impl Assembler {
    fn add(&mut self, node: RegexNode) {
        match node {
            RegexNode::Char(character) => self.steps.push(Instruction::Char(character)),
            RegexNode::Set(set) => self
                .steps
                .push(Instruction::Run(set, Quantifier { least: 1, most: 1, greedy: true })),
            RegexNode::Anchor(anchor) => self.steps.push(Instruction::Anchor(anchor)),
            RegexNode::Reference(group, case) => {
                self.steps.push(Instruction::Reference(group, case))
            }
            RegexNode::Sequence(nodes) => nodes.into_iter().for_each(|node| self.add(node)),
            RegexNode::Choice(branches) => self.choice(branches),
            RegexNode::Repeat(node, count) => self.repeat(*node, count),
            RegexNode::Capture(node, group) if group >= self.groups => self.add(*node),
            RegexNode::Capture(node, group) => {
                let mark = self.mark();
                self.add(*node);
                self.steps.push(Instruction::Capture { mark, group });
            }
            RegexNode::Atomic(node, kind) => {
                let start = self.reserve();
                self.add(*node);
                self.steps.push(Instruction::Accept);
                self.steps[start] = Instruction::Atomic { kind, next: self.steps.len() };
            }
        }
    }

    fn choice(&mut self, mut branches: Vec<RegexNode>) {
        let last = branches.pop();
        let mut jumps = Vec::new();
        for branch in branches {
            let fork = self.reserve();
            self.add(branch);
            jumps.push(self.reserve());
            self.steps[fork] = Instruction::Fork(self.steps.len());
        }
        last.into_iter().for_each(|branch| self.add(branch));
        for jump in jumps {
            self.steps[jump] = Instruction::Jump(self.steps.len());
        }
    }

    fn repeat(&mut self, node: RegexNode, count: Quantifier) {
        match node {
            RegexNode::Set(set) => self.steps.push(Instruction::Run(set, count)),
            RegexNode::Char(only) => {
                self.steps.push(Instruction::Run(Set::new(class_of(&[(only, only)])), count))
            }
            _ => {
                let register = self.mark();
                let top = self.reserve();
                self.steps.push(Instruction::Round(register));
                self.add(node);
                self.steps.push(Instruction::Jump(top));
                self.steps[top] = Instruction::Loop { register, count, exit: self.steps.len() };
            }
        }
    }

    /// Marks the place in a new register.
    fn mark(&mut self) -> usize {
        self.steps.push(Instruction::Mark(self.registers));
        self.registers += 1;
        self.registers - 1
    }

    /// Keeps room for a step whose target is not known yet.
    fn reserve(&mut self) -> usize {
        self.steps.push(Instruction::Accept);
        self.steps.len() - 1
    }
}

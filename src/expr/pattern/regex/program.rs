//! Instructions for the backtracking machine. Their number grows only with the pattern's length.

use super::anchor::Anchor;
use super::tree::{Case, Count, Node, Seal, Set, class_of};

#[derive(Debug)]
pub(super) struct Program {
    pub steps: Vec<Step>,
    /// How many registers the steps use: first one for each group, then others.
    pub registers: usize,
    /// Whether a match can begin only at the start of the text.
    pub anchored: bool,
}

/// A step goes on to the next unless it says otherwise.
#[derive(Debug)]
pub(super) enum Step {
    Char(char),
    /// Some characters of a set.
    Run(Set, Count),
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
    Reference(usize, Case),
    /// Chooses between another round, which is the next step, and the exit.
    Loop {
        register: usize,
        count: Count,
        exit: usize,
    },
    /// Notes the place at which a round begins, and counts it.
    Round(usize),
    /// Matches the following steps on their own, up to their `Accept`, and goes on at `next`.
    Sealed {
        seal: Seal,
        next: usize,
    },
    Accept,
}

impl Program {
    pub fn new(tree: Node) -> Self {
        let anchored = matches!(
            (&tree, tree.children()),
            (Node::Sequence(_), [Node::Anchor(Anchor::Start), ..])
        );
        let groups = last_reference(&tree) + 1;
        let mut compiler = Compiler { steps: Vec::new(), registers: groups, groups };
        compiler.add(tree);
        compiler.steps.push(Step::Accept);
        Self { steps: compiler.steps, registers: compiler.registers, anchored }
    }
}

fn last_reference(node: &Node) -> usize {
    match node {
        Node::Reference(group, _) => *group,
        _ => node.children().iter().map(last_reference).max().unwrap_or(0),
    }
}

struct Compiler {
    steps: Vec<Step>,
    registers: usize,
    /// No reference reads a group from this number on, so those need not capture.
    groups: usize,
}

impl Compiler {
    fn add(&mut self, node: Node) {
        match node {
            Node::Char(character) => self.steps.push(Step::Char(character)),
            Node::Set(set) => {
                self.steps.push(Step::Run(set, Count { least: 1, most: 1, greedy: true }))
            }
            Node::Anchor(anchor) => self.steps.push(Step::Anchor(anchor)),
            Node::Reference(group, case) => self.steps.push(Step::Reference(group, case)),
            Node::Sequence(nodes) => nodes.into_iter().for_each(|node| self.add(node)),
            Node::Choice(branches) => self.choice(branches),
            Node::Repeat(node, count) => self.repeat(*node, count),
            Node::Capture(node, group) if group >= self.groups => self.add(*node),
            Node::Capture(node, group) => {
                let mark = self.mark();
                self.add(*node);
                self.steps.push(Step::Capture { mark, group });
            }
            Node::Sealed(node, seal) => {
                let start = self.reserve();
                self.add(*node);
                self.steps.push(Step::Accept);
                self.steps[start] = Step::Sealed { seal, next: self.steps.len() };
            }
        }
    }

    fn choice(&mut self, mut branches: Vec<Node>) {
        let last = branches.pop();
        let mut jumps = Vec::new();
        for branch in branches {
            let fork = self.reserve();
            self.add(branch);
            jumps.push(self.reserve());
            self.steps[fork] = Step::Fork(self.steps.len());
        }
        last.into_iter().for_each(|branch| self.add(branch));
        for jump in jumps {
            self.steps[jump] = Step::Jump(self.steps.len());
        }
    }

    fn repeat(&mut self, node: Node, count: Count) {
        match node {
            Node::Set(set) => self.steps.push(Step::Run(set, count)),
            Node::Char(only) => {
                self.steps.push(Step::Run(Set::new(class_of(&[(only, only)])), count))
            }
            _ => {
                let register = self.mark();
                let top = self.reserve();
                self.steps.push(Step::Round(register));
                self.add(node);
                self.steps.push(Step::Jump(top));
                self.steps[top] = Step::Loop { register, count, exit: self.steps.len() };
            }
        }
    }

    /// Marks the place in a new register.
    fn mark(&mut self) -> usize {
        self.steps.push(Step::Mark(self.registers));
        self.registers += 1;
        self.registers - 1
    }

    /// Keeps room for a step whose target is not known yet.
    fn reserve(&mut self) -> usize {
        self.steps.push(Step::Accept);
        self.steps.len() - 1
    }
}

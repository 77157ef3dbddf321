//! Prints the loops of a user's function, and the jumps out of them.

use upsweep_spec::port::ir::{Loop, Root, Statement};

use super::{Body, any_statement, name_of};

const UNROLLED_COPIES: usize = 16;
const LEAST_UNROLLED_ROUNDS: u128 = 2048;
const MOST_UNROLLED_STATEMENTS: usize = 16;

/// A keyword, and the counter of the loop that it is for.
pub(super) type Jump = (&'static str, usize);

impl Body<'_, '_> {
    pub(super) fn for_loop(&mut self, repeat: &Loop) {
        let &Loop { counter, inclusive, reversed, .. } = repeat;
        let (ty, i) = (name_of(self.function.locals[counter]), format!("v{counter}"));
        let (start, end) = (self.loaded(&repeat.start), self.loaded(&repeat.end));
        let step = |from: &str| {
            format!("{}_{ty}({from}, one_{ty}())", if reversed { "difference" } else { "sum" })
        };
        let is_fixed =
            matches!((repeat.start.root, repeat.end.root), (Root::Literal(_), Root::Literal(_)));
        let is_less = format!("is_{}less_{ty}", if is_fixed { "plainly_" } else { "" });
        let first_line = self.lines.len();
        match (inclusive, reversed) {
            (false, false) => self.open(format!(
                "for (var {i} = {start}; {is_less}({i}, {end}); {i} = {})",
                step(&i)
            )),
            (false, true) => {
                self.open(format!("for (var {i} = {end}; {is_less}({start}, {i});)"));
                self.line(format!("{i} = {};", step(&i)));
            }
            // An inclusive range may end at the limit of its type, so its counter must wrap.
            (true, _) => {
                let (first, last) = if reversed { (&end, &start) } else { (&start, &end) };
                self.line(format!("var more{counter} = !{is_less}({end}, {start});"));
                self.open(format!("for (var {i} = {first}; more{counter}; {i} = {})", step(&i)));
                self.line(format!("more{counter} = is_unequal_{ty}({i}, {last});"));
            }
        }
        self.loops.push((counter, Vec::new()));
        if is_unrolled(repeat) {
            for copy in 0..UNROLLED_COPIES {
                if copy > 0 {
                    self.line(format!("{i} = {};", step(&i)));
                    self.line(format!("if !{is_less}({i}, {end}) {{ break; }}"));
                }
                self.open(String::new());
                self.statements(&repeat.body);
                self.close();
            }
        } else {
            self.statements(&repeat.body);
        }
        self.close();

        // WGSL has no labels, so a jump out of several loops sets a flag and leaves them in turn.
        for jump @ (keyword, target) in self.loops.pop().map(|(_, jumps)| jumps).unwrap_or_default()
        {
            let flag = format!("{keyword}{target}_from{counter}");
            self.lines
                .insert(first_line, format!("{}var {flag} = false;", "    ".repeat(self.depth)));
            self.open(format!("if {flag}"));
            self.jump(jump);
            self.close();
        }
    }

    pub(super) fn jump(&mut self, jump @ (keyword, target): Jump) {
        let (innermost, jumps) = self.loops.last_mut().expect("a jump is within its loop");
        if *innermost == target {
            return self.line(format!("{keyword};"));
        }
        if !jumps.contains(&jump) {
            jumps.push(jump);
        }
        let flag = format!("{keyword}{target}_from{innermost}");
        self.line(format!("{flag} = true;"));
        self.line("break;".into());
    }
}

/// Whether it is a long, plain loop with a short body, as that which compares two wide keys is.
/// lavapipe ends a thread's loops after 65,535 rounds in all, and a sort compares many times.
fn is_unrolled(repeat: &Loop) -> bool {
    let is_long = matches!(repeat.end.root, Root::Literal(end) if end >= LEAST_UNROLLED_ROUNDS);
    let is_nested =
        any_statement(&repeat.body, &|statement| matches!(statement, Statement::For(_)));
    is_long
        && !is_nested
        && !repeat.inclusive
        && !repeat.reversed
        && repeat.body.len() <= MOST_UNROLLED_STATEMENTS
}

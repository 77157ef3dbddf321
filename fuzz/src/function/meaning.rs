//! An interpreter that runs a tree as Rust would run the closure. It shares nothing with the
//! lowering to C++.

use std::collections::HashMap;

use upsweep_spec::func::runtime::{Action, Loop, Node, Op, Pattern, Sequence};
use upsweep_spec::port::{Fault, Faults, Scalar, Type};

use super::tree::{PARAM, Param, Returned};
use super::value::Value;

/// Why an expression has no value.
enum Jump {
    /// The number counts loops from the innermost.
    Break(usize),
    Continue(usize),
    Return(Value),
    Fault(Fault),
}

pub(super) fn call(body: &Node, param: &Param, faults: &Faults) -> Returned {
    let words = param.iter().map(|&word| Value::Integer(Scalar::U64, word.into())).collect();
    match Variables(HashMap::from([(PARAM, Value::Array(words))])).value(body) {
        Ok(Value::Array(words)) | Err(Jump::Return(Value::Array(words))) => {
            std::array::from_fn(|i| words[i].integer() as u64)
        }
        Err(Jump::Fault(fault)) => {
            faults.raise(fault);
            Returned::default()
        }
        _ => unreachable!("the tree is well typed"),
    }
}

struct Variables(HashMap<usize, Value>);

impl Variables {
    fn value(&mut self, node: &Node) -> Result<Value, Jump> {
        Ok(match *node {
            Node::Constant(constant) => {
                let constant = constant.to_value();
                Value::of(scalar(constant.ty), &constant.bytes)
            }
            Node::Variable(_) | Node::Index(..) => self.place(node)?.clone(),
            Node::Apply(op, ty, operands) => apply(op, scalar(ty), &self.values(operands)?)?,
            Node::And(left, right) if self.holds(left)? => self.value(right)?,
            Node::Or(left, right) if !self.holds(left)? => self.value(right)?,
            Node::And(..) => Value::from(false),
            Node::Or(..) => Value::from(true),
            Node::Aggregate(_, parts, _) => Value::Array(self.values(parts.iter().map(|p| &p.1))?),
            Node::Let(ref pattern, value) => {
                let value = self.value(value)?;
                self.matches(pattern, value).into()
            }
            Node::Assign(target, op, value) => {
                // Rust works out the right side first.
                let (value, place) = (self.value(value)?, self.place(target)?);
                let updated = |(action, _)| {
                    let Action::Apply(op) = action else { unreachable!("operators are built in") };
                    apply(op, place.ty(), &[place.clone(), value.clone()])
                };
                *place = op.map(updated).transpose()?.unwrap_or(value);
                Value::UNIT
            }
            Node::Block(nodes) => self.values(nodes)?.pop().unwrap_or(Value::UNIT),
            Node::If(condition, then, _) if self.holds(condition)? => self.value(then)?,
            Node::If(.., otherwise) => self.value(otherwise)?,
            Node::Match(subject, arms) => {
                let subject = self.value(subject)?;
                for arm in arms {
                    if self.matches(&arm.pattern, subject.clone())
                        && arm.guard.as_ref().map_or(Ok(true), |guard| self.holds(guard))?
                    {
                        return self.value(&arm.body);
                    }
                }
                unreachable!("the last arm matches anything")
            }
            Node::For(repeat) => self.for_loop(repeat)?,
            Node::Break(depth) => return Err(Jump::Break(depth)),
            Node::Continue(depth) => return Err(Jump::Continue(depth)),
            Node::Return(value) => return Err(Jump::Return(self.value(value)?)),
            _ => unreachable!("the generator builds no other node"),
        })
    }

    fn values<'a>(
        &mut self,
        nodes: impl IntoIterator<Item = &'a Node<'a>>,
    ) -> Result<Vec<Value>, Jump> {
        nodes.into_iter().map(|node| self.value(node)).collect()
    }

    fn holds(&mut self, condition: &Node) -> Result<bool, Jump> {
        Ok(self.value(condition)?.integer() == 1)
    }

    fn place(&mut self, node: &Node) -> Result<&mut Value, Jump> {
        match *node {
            Node::Variable(number) => Ok(self.0.get_mut(&number).expect("it is in scope")),
            Node::Index(array, index) => {
                let index = self.value(index)?.integer() as u64;
                let Value::Array(elements) = self.place(array)? else { unreachable!() };
                let fault = Fault::Index { index, len: elements.len() as u64 };
                elements.get_mut(index as usize).ok_or(Jump::Fault(fault))
            }
            _ => unreachable!("the generator builds no other place"),
        }
    }

    fn matches(&mut self, pattern: &Pattern, value: Value) -> bool {
        match *pattern {
            Pattern::Between(Some(low), Some(high)) => (low..=high).contains(&value.integer()),
            Pattern::Parts(parts) => {
                let Value::Array(values) = value else { unreachable!("the tree is well typed") };
                parts.iter().zip(values).all(|((_, part), value)| self.matches(part, value))
            }
            Pattern::Bind(variable, _) => {
                self.0.insert(variable, value);
                true
            }
            _ => unreachable!("the generator builds no other pattern"),
        }
    }

    /// The items of a sequence. A pair is an array of two.
    fn items(&mut self, sequence: &Sequence) -> Result<Vec<Value>, Jump> {
        let pair = |(first, second)| Value::Array(vec![first, second]);
        Ok(match sequence {
            Sequence::Range { start, end, inclusive } => {
                let (start, end) = (self.value(start)?, self.value(end)?.integer());
                let integer = |integer| Value::Integer(start.ty(), integer);
                (start.integer()..end + i128::from(*inclusive)).map(integer).collect()
            }
            Sequence::Elements(array) => {
                let Value::Array(elements) = self.value(array)? else { unreachable!() };
                elements
            }
            Sequence::Rev(inner) => self.items(inner)?.into_iter().rev().collect(),
            Sequence::StepBy(inner, step) => {
                match (self.items(inner)?, self.value(step)?.integer()) {
                    (_, 0) => return Err(Jump::Fault(Fault::DivisionByZero)),
                    (items, step) => items.into_iter().step_by(step as usize).collect(),
                }
            }
            Sequence::Enumerate(inner) => {
                let indices = (0..).map(|index| Value::Integer(Scalar::U64, index));
                indices.zip(self.items(inner)?).map(pair).collect()
            }
            Sequence::Zip(left, right) => {
                self.items(left)?.into_iter().zip(self.items(right)?).map(pair).collect()
            }
        })
    }

    fn for_loop(&mut self, repeat: &Loop) -> Result<Value, Jump> {
        for item in self.items(&repeat.sequence)? {
            self.matches(&repeat.pattern, item);
            match self.value(&repeat.body) {
                Ok(_) | Err(Jump::Continue(0)) => {}
                Err(Jump::Break(0)) => break,
                Err(Jump::Break(depth)) => return Err(Jump::Break(depth - 1)),
                Err(Jump::Continue(depth)) => return Err(Jump::Continue(depth - 1)),
                Err(other) => return Err(other),
            }
        }
        Ok(Value::UNIT)
    }
}

fn apply(op: Op, ty: Scalar, operands: &[Value]) -> Result<Value, Jump> {
    Value::apply(op, ty, operands).ok_or(Jump::Fault(Fault::DivisionByZero))
}

fn scalar(ty: Type) -> Scalar {
    let Type::Scalar(scalar) = ty else { unreachable!("operations and constants are scalar") };
    scalar
}

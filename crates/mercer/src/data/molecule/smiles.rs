//! The grammar of SMILES: OpenSMILES, with RDKit's dative bonds and long ring numbers.
//!
//! It is read in one pass and without recursion. Isotopes, stereochemistry and atom classes are
//! checked and then dropped.

use std::ops::Range;

use hashbrown::HashMap;

use super::{Fault, elements};

/// An atom as it is written.
pub(super) struct Atom {
    pub(super) element: u8,
    pub(super) is_aromatic: bool,
    /// Given only in brackets.
    pub(super) hydrogens: Option<i32>,
    pub(super) charge: i32,
    pub(super) span: Range<usize>,
}

/// A bond as it is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bond {
    /// One that is left out is single, and a dative one has the order 0.
    Order(i32),
    Aromatic,
}

#[derive(Default)]
pub(super) struct Written {
    pub(super) atoms: Vec<Atom>,
    pub(super) bonds: Vec<(u32, u32, Bond)>,
}

/// What came last, which decides what may follow.
#[derive(Clone, Copy, PartialEq)]
enum After {
    /// The start, or a dot.
    Nothing,
    Atom,
    Opening,
    /// Only a bond straight after an atom may go on to a ring number.
    Bond {
        bond: Bond,
        follows_atom: bool,
    },
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    after: After,
    /// The atom that the next bond starts from.
    current: u32,
    /// The atom that each open branch hangs from, and the place of its parenthesis.
    branches: Vec<(u32, usize)>,
    /// For each open ring number, its atom, its bond if one is written, and its place.
    rings: HashMap<u32, (u32, Option<Bond>, usize)>,
    written: Written,
}

/// Reads the bytes of `text` in `span`.
pub(super) fn parse(text: &str, span: Range<usize>) -> Result<Written, Fault> {
    let mut parser = Parser {
        text: &text.as_bytes()[..span.end],
        at: span.start,
        after: After::Nothing,
        current: 0,
        branches: Vec::new(),
        rings: HashMap::new(),
        written: Written::default(),
    };
    while parser.at < span.end {
        parser.step()?;
    }
    parser.finish()
}

impl Parser<'_> {
    fn step(&mut self) -> Result<(), Fault> {
        let at = self.at;
        if let Some(atom) = self.atom()? {
            let index = self.written.atoms.len() as u32;
            self.written.atoms.push(atom);
            match self.after {
                After::Nothing => {}
                After::Bond { bond, .. } => self.written.bonds.push((self.current, index, bond)),
                _ => self.written.bonds.push((self.current, index, Bond::Order(1))),
            }
            (self.current, self.after) = (index, After::Atom);
            return Ok(());
        }
        self.after = match (self.bond(), self.text[at], self.after) {
            (Some(bond), _, After::Atom | After::Opening) => {
                After::Bond { bond, follows_atom: self.after == After::Atom }
            }
            (None, b'0'..=b'9' | b'%', After::Atom) => self.ring(None)?,
            (None, b'0'..=b'9' | b'%', After::Bond { bond, follows_atom: true }) => {
                self.ring(Some(bond))?
            }
            (None, b'(', After::Atom) => {
                self.branches.push((self.current, at));
                self.pass(After::Opening)
            }
            (None, b')', After::Atom) => {
                (self.current, _) = self.branches.pop().ok_or(Fault(at, "closes no branch"))?;
                self.pass(After::Atom)
            }
            (None, b'.', After::Atom | After::Opening) => self.pass(After::Nothing),
            (Some(_), ..) | (_, b'0'..=b'9' | b'%' | b'(' | b')' | b'.', _) => {
                return Err(Fault(at, "stands where an atom must"));
            }
            (_, b'A'..=b'Z' | b'a'..=b'z', _) => {
                return Err(Fault(at, "is no atom, or one that needs brackets, as [Na+] does"));
            }
            _ => return Err(Fault(at, "has no meaning there")),
        };
        Ok(())
    }

    fn finish(self) -> Result<Written, Fault> {
        if self.after != After::Atom {
            return Err(Fault(self.at.saturating_sub(1), "needs an atom after it"));
        }
        if let Some(&(_, at)) = self.branches.last() {
            return Err(Fault(at, "opens a branch that is never closed"));
        }
        match self.rings.values().map(|ring| ring.2).min() {
            Some(at) => Err(Fault(at, "opens a ring that is never closed")),
            None => Ok(self.written),
        }
    }

    fn bond(&mut self) -> Option<Bond> {
        let (bond, length) = match self.text[self.at..] {
            [b'-', b'>', ..] | [b'<', b'-', ..] => (Bond::Order(0), 2),
            [b'-' | b'/' | b'\\', ..] => (Bond::Order(1), 1),
            [b'=', ..] => (Bond::Order(2), 1),
            [b'#', ..] => (Bond::Order(3), 1),
            [b'$', ..] => (Bond::Order(4), 1),
            [b':', ..] => (Bond::Aromatic, 1),
            _ => return None,
        };
        self.at += length;
        Some(bond)
    }

    /// Opens or closes the ring whose number comes next.
    fn ring(&mut self, bond: Option<Bond>) -> Result<After, Fault> {
        let at = self.at;
        let number = if self.take(b"%(") {
            self.number(5).filter(|_| self.take(b")"))
        } else if self.take(b"%") {
            self.number(2).filter(|_| self.at == at + 3)
        } else {
            self.number(1)
        };
        let number = number.ok_or(Fault(at, "needs a ring number of two digits after it"))?;
        let Some((other, first, _)) = self.rings.remove(&number) else {
            self.rings.insert(number, (self.current, bond, at));
            return Ok(After::Atom);
        };
        if first.zip(bond).is_some_and(|(first, second)| first != second) {
            return Err(Fault(at, "closes a ring with another bond than opened it"));
        }
        if other == self.current {
            return Err(Fault(at, "joins an atom to itself"));
        }
        self.written.bonds.push((other, self.current, first.or(bond).unwrap_or(Bond::Order(1))));
        Ok(After::Atom)
    }

    fn atom(&mut self) -> Result<Option<Atom>, Fault> {
        let start = self.at;
        if self.take(b"[") {
            return self.bracket_atom(start).map(Some);
        }
        Ok(elements::without_brackets(&self.text[start..]).map(|(element, is_aromatic, length)| {
            self.at += length;
            Atom { element, is_aromatic, hydrogens: None, charge: 0, span: start..self.at }
        }))
    }

    /// `[` isotope? symbol chirality? hydrogens? charge? class? `]`
    fn bracket_atom(&mut self, start: usize) -> Result<Atom, Fault> {
        let unexpected = |parser: &Self, problem| match parser.text[start..].contains(&b']') {
            true => Fault(parser.at, problem),
            false => Fault(start, "opens an atom that is never closed"),
        };
        self.number(3);
        let symbol = |length: usize| {
            Some((elements::in_brackets(self.text.get(self.at..self.at + length)?)?, length))
        };
        let is_long = self.text.get(self.at + 1).is_some_and(u8::is_ascii_lowercase);
        let ((element, is_aromatic), length) = symbol(1 + usize::from(is_long))
            .ok_or_else(|| unexpected(self, "begins no element"))?;
        self.at += length;
        if self.take(b"@")
            && !self.take(b"@")
            && [b"TH", b"AL", b"SP", b"TB", b"OH"].iter().any(|shape| self.take(*shape))
        {
            self.number(2);
        }
        let hydrogens = if self.take(b"H") { self.number(1).unwrap_or(1) } else { 0 };
        let charge = self.charge();
        if self.take(b":") && self.number(9).is_none() {
            return Err(unexpected(self, "stands where the number of an atom class must"));
        }
        if !self.take(b"]") {
            return Err(unexpected(self, "has no meaning there"));
        }
        let hydrogens = Some(hydrogens as i32);
        Ok(Atom { element, is_aromatic, hydrogens, charge, span: start..self.at })
    }

    /// As in `+`, `+2` or `++`.
    fn charge(&mut self) -> i32 {
        for (symbol, sign) in [(b"+", 1), (b"-", -1)] {
            let repeats = (0..15).take_while(|_| self.take(symbol)).count() as i32;
            match repeats {
                0 => {}
                1 => return sign * self.number(2).unwrap_or(1) as i32,
                _ => return sign * repeats,
            }
        }
        0
    }

    fn number(&mut self, most_digits: usize) -> Option<u32> {
        let digits = self.text[self.at..].iter().take(most_digits);
        let digits = digits.take_while(|byte| byte.is_ascii_digit());
        self.at += digits.clone().count();
        digits.map(|byte| u32::from(byte - b'0')).reduce(|number, digit| 10 * number + digit)
    }

    fn take(&mut self, wanted: &[u8]) -> bool {
        let is_next = self.text[self.at..].starts_with(wanted);
        self.at += if is_next { wanted.len() } else { 0 };
        is_next
    }

    /// Moves past one character.
    fn pass(&mut self, after: After) -> After {
        self.at += 1;
        after
    }
}

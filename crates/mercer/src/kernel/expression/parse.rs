//! The grammar, by recursive descent.

use super::call::{self, Argument};
use super::scanner::{Fault, Parsed, Scanner, Token};
use crate::kernel::resolve::{MOST_LEVELS, too_deep};
use crate::kernel::{Node, Warp};
use crate::{Column, Kernel};

pub(super) fn parse(text: &str, user_functions: &[Kernel]) -> Parsed<Kernel> {
    let mut parser =
        Parser { scanner: Scanner::new(text), user_functions: user_functions.iter(), depth: 0 };
    let kernel = parser.sum()?;
    if !parser.scanner.rest().is_empty() {
        return Err(parser.scanner.expected("`+`, `*` or the end"));
    }
    kernel.check_parameters().map_err(|error| Fault::new(0..text.len(), error))?;
    Ok(kernel)
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    user_functions: std::slice::Iter<'a, Kernel>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn sum(&mut self) -> Parsed<Kernel> {
        if self.depth == MOST_LEVELS {
            let at = self.scanner.position();
            return Err(Fault::new(at..at, too_deep()));
        }
        self.depth += 1;
        let mut sum = self.product()?;
        while self.scanner.eat("+") {
            sum = sum + self.product()?;
        }
        self.depth -= 1;
        Ok(sum)
    }

    fn product(&mut self) -> Parsed<Kernel> {
        let mut product = self.power()?;
        while self.scanner.eat("*") {
            let start = self.scanner.position();
            product = product * self.power()?;
            // Each factor that is a number adds a level, with no bracket to count.
            if matches!(product.0, Node::Scaled(..)) && product.is_deeper_than(MOST_LEVELS) {
                return Err(self.scanner.since(start).fault(too_deep()));
            }
        }
        Ok(product)
    }

    fn power(&mut self) -> Parsed<Kernel> {
        let start = self.scanner.position();
        let base = self.atom()?;
        base.check_root().map_err(|error| self.scanner.since(start).fault(error))?;
        if !(self.scanner.eat("^") || self.scanner.eat("**")) {
            return Ok(base);
        }
        let exponent = self.scanner.number().ok_or_else(|| self.scanner.expected("a power"))?;
        match exponent.text.parse() {
            Ok(exponent @ 1..) => Ok(base.pow(exponent)),
            _ => Err(exponent.fault("a kernel's power must be a whole number, 1 or more")),
        }
    }

    fn atom(&mut self) -> Parsed<Kernel> {
        if self.scanner.rest().starts_with('(') {
            return self.bracketed();
        }
        if let Some(number) = self.scanner.number() {
            let value = number.text.parse().map_err(|_| number.fault("this is not a number"))?;
            return Ok(Kernel::constant(value));
        }
        let name =
            self.scanner.word().ok_or_else(|| self.scanner.expected("a kernel, such as rbf()"))?;
        match name.text {
            "exp" => Ok(self.bracketed()?.exp()),
            "normalized" | "normalised" => Ok(self.bracketed()?.normalized()),
            "on" => self.on(),
            "projected" => self.projected(),
            "warped" => self.warped(name),
            "custom" | "from_features" => self.user_function(name),
            _ => call::build(name, self.arguments()?),
        }
    }

    fn require(&mut self, symbol: &str, wanted: &str) -> Parsed<()> {
        if self.scanner.eat(symbol) { Ok(()) } else { Err(self.scanner.expected(wanted)) }
    }

    fn bracketed(&mut self) -> Parsed<Kernel> {
        self.require("(", "`(` and a kernel")?;
        let inner = self.sum()?;
        self.require(")", "`)`")?;
        Ok(inner)
    }

    fn on(&mut self) -> Parsed<Kernel> {
        self.require("(", "`(`, as in on(rbf(), age, income)")?;
        let inner = self.sum()?;
        self.require(",", "`,` and a column, as in on(rbf(), age, income)")?;
        let mut columns = vec![self.column()?];
        while self.scanner.eat(",") {
            columns.push(self.column()?);
        }
        self.require(")", "`,` or `)` (a name with punctuation goes in quotes)")?;
        Ok(inner.on(columns))
    }

    fn projected(&mut self) -> Parsed<Kernel> {
        self.require("(", "`(`, as in projected(rbf(), [[1, 0], [2, 3]])")?;
        let inner = self.sum()?;
        let matrix = self.next_argument(|parser| parser.list(Self::numbers))?;
        self.require(")", "`)`")?;
        Ok(inner.projected(&matrix))
    }

    fn warped(&mut self, name: Token) -> Parsed<Kernel> {
        self.require("(", "`(`, as in warped(rbf(), [1], [[0, 9]], [[0, 1]])")?;
        let inner = self.sum()?;
        let columns = self.next_argument(Self::numbers)?;
        let knots = self.next_argument(|parser| parser.list(Self::numbers))?;
        let heights = self.next_argument(|parser| parser.list(Self::numbers))?;
        self.require(")", "`)`")?;
        let are_positions = columns.iter().all(|&column| column >= 1.0 && column.fract() == 0.0);
        if !are_positions || knots.len() != columns.len() || heights.len() != columns.len() {
            return Err(name.fault(
                "warped(...) needs columns counted from 1, with knots and heights for each",
            ));
        }
        let curves = columns.into_iter().zip(knots).zip(heights);
        Ok(inner.warped(
            curves
                .map(|((column, knots), heights)| Warp {
                    column: column as usize - 1,
                    knots,
                    heights,
                })
                .collect(),
        ))
    }

    fn next_argument<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.require(",", "`,` and a list in square brackets")?;
        read(self)
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.require("[", "a list in square brackets")?;
        let mut items = vec![item(self)?];
        while self.scanner.eat(",") {
            items.push(item(self)?);
        }
        self.require("]", "`,` or `]`").map(|()| items)
    }

    fn numbers(&mut self) -> Parsed<Vec<f64>> {
        self.list(|parser| {
            let number =
                parser.scanner.number().ok_or_else(|| parser.scanner.expected("a number"))?;
            number.text.parse().map_err(|_| number.fault("this is not a number"))
        })
    }

    fn column(&mut self) -> Parsed<Column> {
        if let Some(name) = self.scanner.quoted()? {
            return Ok(Column::Name(name));
        }
        let token = self.scanner.bare().ok_or_else(|| self.scanner.expected("a column"))?;
        if !token.text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(token.text.into());
        }
        match token.text.parse::<usize>() {
            Ok(position @ 1..) => Ok(Column::Position(position - 1)),
            _ => Err(token.fault("columns count from 1; a name made of digits goes in quotes")),
        }
    }

    fn user_function(&mut self, name: Token) -> Parsed<Kernel> {
        let function = self.user_functions.next().ok_or_else(|| {
            name.fault("this stands for the user's own function, which can be given only in code")
        })?;
        self.require("(", "`(`")?;
        self.require(")", "`)`")?;
        Ok(function.clone())
    }

    fn arguments(&mut self) -> Parsed<Vec<Argument<'a>>> {
        let mut arguments = Vec::new();
        if !self.scanner.eat("(") {
            return Ok(arguments);
        }
        while !self.scanner.eat(")") {
            let start = self.scanner.position();
            let Some(name) = self.scanner.word() else {
                return Err(match self.scanner.number() {
                    Some(value) => value.fault("a parameter needs its name, as in rbf(gamma=0.5)"),
                    None => self.scanner.expected("a parameter or `)`"),
                });
            };
            self.require("=", "`=` and a value")?;
            let value_start = self.scanner.position();
            let list = self.scanner.rest().starts_with('[').then(|| self.numbers()).transpose()?;
            let value = match self.scanner.quoted()? {
                Some(value) => value,
                None if list.is_some() => self.scanner.since(value_start).text.into(),
                None => {
                    self.scanner.bare().ok_or_else(|| self.scanner.expected("a value"))?.text.into()
                }
            };
            arguments.push(Argument { name, value, list, whole: self.scanner.since(start) });
            if !self.scanner.rest().starts_with(')') {
                self.require(",", "`,` or `)`")?;
            }
        }
        Ok(arguments)
    }
}

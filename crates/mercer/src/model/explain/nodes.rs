//! Which atoms of a molecule, or nodes of a graph, make up its decision value.
//!
//! Each support vector adds βᵢ k(xᵢ, x) because of the parts that it has in common with x, so that
//! amount is divided among them. Nothing is predicted again: a molecule less an atom is no molecule.

use super::function::Function;
use super::players::Players;
use super::terms::{Leaf, Term};
use crate::data::all_rows;
use crate::gram::{self, Columns, Precision, Rows, Substructures};
use crate::kernel::{Substructure, molecule_in};
use crate::{Graphs, Result, Samples, Strings};

/// How the atoms of one molecule, or the nodes of one graph, make up a decision value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeExplanation {
    /// The name of the column.
    pub name: String,
    /// The label of each node, or each atom as the SMILES writes it. `[H]` goes with its neighbour.
    pub labels: Vec<String>,
    /// Where each atom begins in the SMILES, in characters from 0. Empty for a graph.
    pub starts: Vec<usize>,
    /// What each one adds, with the neighbourhoods around it or the paths that end at it. Together
    /// they are what the kernel's terms on this column add to the intercept.
    pub shares: Vec<f64>,
}

/// The terms of a function that count the parts of a graph or molecule, by their columns in order.
pub(super) struct Nodes<'a> {
    beta: &'a [f64],
    terms: Vec<Counting>,
}

struct Counting {
    block: usize,
    /// The whole term, against the support vectors.
    columns: Box<dyn Columns>,
    /// What its first leaf on the block counts.
    parts: Substructures,
}

impl<'a> Nodes<'a> {
    pub(super) fn new(function: &'a Function) -> Result<Self> {
        let (basis, mut terms) = (&function.basis, Vec::new());
        for (block, column) in basis.blocks().iter().enumerate() {
            let counted = |leaf: &Leaf| -> Option<Substructure> {
                leaf.node.substructure().filter(|_| leaf.reads_block(block, column.kind()))
            };
            for term in Term::all(function)? {
                let Some(kind) = term.leaves.iter().find_map(counted) else { continue };
                let columns = gram::build(&term.kernel, basis)?
                    .columns(&all_rows(basis.rows()), Precision::Double)?;
                let parts = Substructures::new(kind, &alone(basis, block))?;
                terms.push(Counting { block, columns, parts });
            }
        }
        Ok(Self { beta: &function.beta, terms })
    }

    /// Explains the one row of `x`.
    pub(super) fn explain(&self, x: &Samples, players: &Players) -> Result<Vec<NodeExplanation>> {
        let explain = |terms: &[Counting]| {
            let block = terms[0].block;
            let mut explanation = unshared(players.name(players.of_block(block)), x, block)?;
            for Counting { columns, parts, .. } in terms.iter().filter(|_| !self.beta.is_empty()) {
                let mut added = vec![0.0; self.beta.len()];
                columns.fill(Rows::New(x, &[0]), &mut added)?;
                added.iter_mut().zip(self.beta).for_each(|(value, beta)| *value *= beta);
                explanation.add(&parts.node_shares(&alone(x, block), &added)?);
            }
            Ok(explanation)
        };
        self.terms.chunk_by(|a, b| a.block == b.block).map(explain).collect()
    }
}

impl NodeExplanation {
    pub(super) fn add(&mut self, shares: &[f64]) {
        self.shares.iter_mut().zip(shares).for_each(|(sum, more)| *sum += more);
    }
}

fn alone(samples: &Samples, block: usize) -> Samples {
    Samples::of_block(samples.blocks()[block].clone())
}

/// The nodes or atoms in the one row of `x`, each with a share of 0.
fn unshared(name: String, x: &Samples, block: usize) -> Result<NodeExplanation> {
    let column = &x.blocks()[block];
    let (labels, starts): (Vec<String>, _) = match column.get::<Strings>() {
        Some(cells) => {
            let (text, atoms) = (cells.row(0), molecule_in(cells, 0)?.atoms);
            // Only the spaces before the first atom can be other than ASCII.
            let spaces = &text[..text.len() - text.trim_start().len()];
            let surplus = spaces.len() - spaces.chars().count();
            atoms.iter().map(|a| (text[a.span.clone()].to_owned(), a.span.start - surplus)).unzip()
        }
        None => {
            let labels = column.expect::<Graphs>().row(0).labels();
            (labels.iter().map(String::from).collect(), Vec::new())
        }
    };
    Ok(NodeExplanation { name, shares: vec![0.0; labels.len()], labels, starts })
}

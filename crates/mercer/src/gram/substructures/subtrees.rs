//! The refinement of Weisfeiler and Lehman: a node's next label stands for its own label with the
//! sorted labels of its neighbours. After r rounds it describes all that lies within r edges.

use super::dictionary::Numbering;
use crate::Result;
use crate::data::Adjacency;

/// Calls `visit(label, [node; 2])` for each node, in round 0 and in `rounds` further ones.
pub(super) fn for_each_subtree(
    adjacency: &Adjacency,
    mut labels: Vec<u32>,
    rounds: u32,
    numbering: &mut Numbering,
    mut visit: impl FnMut(u32, [usize; 2]),
) -> Result<()> {
    let (mut next, mut key) = (vec![0; labels.len()], Vec::new());
    for round in 0..=rounds {
        labels.iter().enumerate().for_each(|(node, &label)| visit(label, [node; 2]));
        if round == rounds {
            break;
        }
        numbering.check_room(labels.len())?;
        for (node, next) in next.iter_mut().enumerate() {
            key.clear();
            key.push(labels[node]);
            key.extend(adjacency.neighbours(node).iter().map(|&other| labels[other as usize]));
            key[1..].sort_unstable();
            *next = numbering.number(&key);
        }
        std::mem::swap(&mut labels, &mut next);
    }
    Ok(())
}

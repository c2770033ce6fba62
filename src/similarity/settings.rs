//! How vectors are made.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// How patterns become vectors. Changing these needs a compaction and no new upload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VectorSettings {
    /// What describes a pattern.
    pub features: Features,
    /// Where its pairs are read from.
    pub counts: CountSource,
    /// How a pair's count is weighted.
    pub weights: Weights,
    /// What is compared.
    pub space: SpaceKind,
    /// The rank of the PCA, or twice the length of trained word vectors; from 1 to 4,096.
    pub dimensions: u32,
}

impl Default for VectorSettings {
    fn default() -> Self {
        let (features, counts, weights, space) = Default::default();
        Self { features, counts, weights, space, dimensions: 256 }
    }
}

impl VectorSettings {
    /// Whether these ask for more than pairs, which only the PCA space has room for.
    pub fn is_rich(&self) -> bool {
        self.features == Features::Rich && self.space == SpaceKind::Pca
    }
}

/// What describes a pattern.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Features {
    /// Its pairs and, in the PCA space, its slots' fillers, its words' roles and its entity types.
    #[default]
    Rich,
    /// Its entity pairs, as in Takase et al.
    Pairs,
}

/// Where a pattern's pairs are read from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum CountSource {
    /// The top `sketch.keep` of its Space Saving sketch.
    #[default]
    Sketch,
    /// All of its timelines.
    Exact,
}

/// How a pair's count is weighted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Weights {
    /// Discounted positive PMI.
    #[default]
    Pmi,
    /// The count itself.
    Freq,
}

/// What is compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum SpaceKind {
    /// The weights after a truncated SVD.
    #[default]
    Pca,
    /// The weights of its pairs themselves.
    Sparse,
    /// The weighted sum of its pairs' word vectors, uploaded or trained on the corpus.
    Word2vec,
}

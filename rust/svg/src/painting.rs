//! Walking `usvg`'s tree, to list what is painted and what clips it.

use crate::Error;
use crate::flatten::{Flattener, Flattening, Subpath};
use kurbo::Affine;
use std::collections::HashMap;
use usvg::{ClipPath, FillRule, Group, ImageHrefResolver, Mask, MaskType, Node, Paint, roxmltree};

/// A browser's default font size in pixels, which is the length of an `em`.
const FONT_SIZE: f32 = 16.0;

/// All that a document paints.
#[derive(Debug)]
pub struct Painting {
    /// The visible paths, from the bottom to the top.
    pub paths: Vec<PaintedPath>,
    /// A clip refers only to clips that come before it.
    pub clips: Vec<Clip>,
    /// The width and the height of the page.
    pub size: [f64; 2],
    /// The ids of the paths whose data has an error. They are painted up to the error.
    pub malformed: Vec<String>,
}

/// A path that has a fill, a stroke or both.
#[derive(Debug)]
pub struct PaintedPath {
    /// The element's id or, if it has none, that of the nearest `use` or group around it.
    pub id: String,
    pub subpaths: Vec<Subpath>,
    pub fill: Option<Fill>,
    /// The width of the stroke on the page, or 0 if there is no stroke.
    pub stroke_width: f64,
    /// The place in [`Painting::clips`] of the clip that bounds this path.
    pub clip: Option<usize>,
}

/// How the inside of a path is painted.
#[derive(Clone, Copy, Debug)]
pub struct Fill {
    /// Red, green and blue. A gradient or a pattern has none.
    pub colour: Option<[u8; 3]>,
    /// The opacity, with that of every group around the path.
    pub opacity: f32,
    pub is_even_odd: bool,
}

/// A clipping path or a mask.
#[derive(Debug)]
pub struct Clip {
    pub paths: Vec<PaintedPath>,
    /// Whether dark paths hide what is under them, as in a luminance mask.
    pub uses_luminance: bool,
    /// The place of another clip that applies as well.
    pub within: Option<usize>,
}

impl Painting {
    /// Reads a document.
    pub fn of(text: &str, flattening: Flattening) -> Result<Self, Error> {
        let document =
            roxmltree::Document::parse(text).map_err(|error| Error::Invalid(error.into()))?;
        let options = usvg::Options {
            font_size: FONT_SIZE,
            ..Default::default()
        };
        // The default resolvers would open any file that an `image` element names.
        let resolvers = usvg::Resolvers {
            image_href: ImageHrefResolver {
                resolve_data: Box::new(|_, _, _, _| None),
                resolve_string: Box::new(|_, _, _| None),
            },
        };
        let tree =
            usvg::Tree::from_xmltree(&document, &options, &resolvers).map_err(Error::Invalid)?;
        let mut walk = Walk {
            flattener: Flattener::new(flattening),
            clips: Vec::new(),
            known_clips: HashMap::new(),
        };
        let paths = walk.paths(tree.root(), Affine::IDENTITY)?;
        Ok(Self {
            paths,
            clips: walk.clips,
            size: [tree.size().width().into(), tree.size().height().into()],
            malformed: malformed_paths(&document),
        })
    }
}

fn malformed_paths(document: &roxmltree::Document) -> Vec<String> {
    let has_error = |data| svgtypes::PathParser::from(data).any(|segment| segment.is_err());
    document
        .descendants()
        .filter(|node| node.has_tag_name("path") && node.attribute("d").is_some_and(has_error))
        .filter_map(|node| node.attribute("id").map(String::from))
        .collect()
}

/// What a node takes from the groups around it.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    id: &'a str,
    transform: Affine,
    opacity: f32,
    clip: Option<usize>,
}

/// One use of a clipping path.
#[derive(PartialEq, Eq, Hash)]
struct ClipUse {
    clip_path: *const ClipPath,
    transform_bits: [u64; 6],
    within: Option<usize>,
}

struct Walk {
    flattener: Flattener,
    clips: Vec<Clip>,
    /// Plotting programs give every path the same clip, which is flattened only once.
    known_clips: HashMap<ClipUse, usize>,
}

impl Walk {
    /// The paths of the document, of a clipping path or of a mask.
    fn paths(&mut self, root: &Group, transform: Affine) -> Result<Vec<PaintedPath>, Error> {
        let inherited = Inherited {
            id: "",
            transform,
            opacity: 1.0,
            clip: None,
        };
        let mut paths = Vec::new();
        self.add_group(root, inherited, &mut paths)?;
        Ok(paths)
    }

    fn add_group<'a>(
        &mut self,
        group: &'a Group,
        mut inherited: Inherited<'a>,
        paths: &mut Vec<PaintedPath>,
    ) -> Result<(), Error> {
        // Masks within masks can multiply groups that hold no points.
        self.flattener.spend(1)?;
        // The transforms are multiplied here because `usvg` does so in single precision.
        inherited.transform *= affine(group.transform());
        inherited.opacity *= group.opacity().get();
        if !group.id().is_empty() {
            inherited.id = group.id();
        }
        if let Some(clip_path) = group.clip_path() {
            inherited.clip = Some(self.add_clip_path(clip_path, inherited)?);
        }
        if let Some(mask) = group.mask() {
            inherited.clip = Some(self.add_mask(mask, inherited)?);
        }
        for node in group.children() {
            match node {
                Node::Group(inner) => self.add_group(inner, inherited, paths)?,
                Node::Path(path) if path.is_visible() => {
                    paths.extend(self.painted(path, inherited)?);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn painted(
        &mut self,
        path: &usvg::Path,
        inherited: Inherited,
    ) -> Result<Option<PaintedPath>, Error> {
        let fill = path.fill().map(|fill| Fill {
            colour: match fill.paint() {
                Paint::Color(colour) => Some([colour.red, colour.green, colour.blue]),
                _ => None,
            },
            opacity: inherited.opacity * fill.opacity().get(),
            is_even_odd: fill.rule() == FillRule::EvenOdd,
        });
        let fill = fill.filter(|fill| fill.opacity > 0.0);
        let stroke = path
            .stroke()
            .filter(|stroke| inherited.opacity * stroke.opacity().get() > 0.0);
        if fill.is_none() && stroke.is_none() {
            return Ok(None);
        }
        let scale = inherited.transform.determinant().abs().sqrt();
        let id = if path.id().is_empty() {
            inherited.id
        } else {
            path.id()
        };
        Ok(Some(PaintedPath {
            id: id.into(),
            subpaths: self.flattener.subpaths(path.data(), inherited.transform)?,
            fill,
            stroke_width: stroke.map_or(0.0, |stroke| scale * f64::from(stroke.width().get())),
            clip: inherited.clip,
        }))
    }

    fn add_clip_path(&mut self, clip_path: &ClipPath, user: Inherited) -> Result<usize, Error> {
        let key = ClipUse {
            clip_path,
            transform_bits: user.transform.as_coeffs().map(f64::to_bits),
            within: user.clip,
        };
        if let Some(&place) = self.known_clips.get(&key) {
            return Ok(place);
        }
        let within = match clip_path.clip_path() {
            Some(outer) => Some(self.add_clip_path(outer, user)?),
            None => user.clip,
        };
        let transform = user.transform * affine(clip_path.transform());
        let paths = self.paths(clip_path.root(), transform)?;
        self.known_clips.insert(key, self.clips.len());
        self.clips.push(Clip {
            paths,
            uses_luminance: false,
            within,
        });
        Ok(self.clips.len() - 1)
    }

    fn add_mask(&mut self, mask: &Mask, user: Inherited) -> Result<usize, Error> {
        let within = match mask.mask() {
            Some(outer) => Some(self.add_mask(outer, user)?),
            None => user.clip,
        };
        let paths = self.paths(mask.root(), user.transform)?;
        self.clips.push(Clip {
            paths,
            uses_luminance: mask.kind() == MaskType::Luminance,
            within,
        });
        Ok(self.clips.len() - 1)
    }
}

fn affine(transform: usvg::Transform) -> Affine {
    let usvg::Transform {
        sx,
        ky,
        kx,
        sy,
        tx,
        ty,
    } = transform;
    Affine::new([sx, ky, kx, sy, tx, ty].map(f64::from))
}

//! Polygons whose vertices are the features of a contour.

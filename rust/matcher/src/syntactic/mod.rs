//! Gdalyahu and Weinshall's syntactic curve matcher.

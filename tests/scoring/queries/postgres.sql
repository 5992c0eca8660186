WITH lrcore_lookups AS MATERIALIZED (
  SELECT JSONB_OBJECT_AGG(lookup_name, entries) AS entries FROM (
  SELECT lookup_name, JSONB_OBJECT_AGG(CASE WHEN text_key = ':' THEN CAST(number_key AS TEXT) ELSE text_key END, TO_JSONB(ARRAY[value_1, value_2, value_3])) AS entries
  FROM (SELECT lookup_name, text_key, CAST(number_key AS DOUBLE PRECISION) AS number_key, CAST(value_1 AS DOUBLE PRECISION) AS value_1, CAST(value_2 AS DOUBLE PRECISION) AS value_2, CAST(value_3 AS DOUBLE PRECISION) AS value_3
  FROM "weights" WHERE model_id = 'm46388070') AS typed GROUP BY lookup_name) AS grouped
)
SELECT
  scored.*, p.*
FROM "my table" AS scored CROSS JOIN LATERAL (
WITH lrcore_step0 AS (
SELECT
  scored."age" AS lrcore_0,
  scored."region" AS lrcore_6 OFFSET 0
), lrcore_step1 AS (
SELECT
  COALESCE(BTRIM(CAST(lrcore_0 AS TEXT), E'\t\n\r \u00a0\u3000'), '') AS lrcore_1,
  COALESCE(BTRIM(CAST(lrcore_6 AS TEXT), E'\t\n\r \u00a0\u3000'), '') AS lrcore_7
FROM lrcore_step0 AS step OFFSET 0
), lrcore_step2 AS (
SELECT
  CASE WHEN lrcore_1 ~ '^[-+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([eE][-+]?[0-9]{1,3})?$' THEN CASE WHEN ABS(CAST(lrcore_1 AS NUMERIC)) < 1.797e308 THEN CAST(ROUND(CAST(lrcore_1 AS NUMERIC), 150) AS DOUBLE PRECISION) END END AS lrcore_2,
  CASE WHEN LOWER(lrcore_1) IN ('', '#div/0!', '#n/a', '#name?', '#null!', '#num!', '#ref!', '#value!', '+inf', '-', '--', '-inf', '-infinity', '.', '<na>', '?', '\n', 'inf', 'infinity', 'missing', 'n.a.', 'n/a', 'na', 'nan', 'none', 'null', '–', '—') THEN 1 ELSE 0 END AS lrcore_3,
  LOWER(REPLACE(REPLACE(lrcore_7, ' ', ' '), '  ', ' ')) AS lrcore_8
FROM lrcore_step1 AS step OFFSET 0
), lrcore_step3 AS (
SELECT
  lrcore_3,
  CASE WHEN lrcore_3 = 0 AND ABS(lrcore_2) <= 1.7976931348623157e308 THEN lrcore_2 END AS lrcore_4,
  COALESCE(CASE lrcore_8 WHEN 'north' THEN 0 WHEN 'south' THEN 1 END, 2) AS lrcore_9
FROM lrcore_step2 AS step OFFSET 0
), lrcore_step4 AS (
SELECT
  lrcore_9,
  GREATEST(LEAST(COALESCE(lrcore_4, 44.73e0) - 44.73e0, 1.1960000000000001e+101), (-1.1960000000000001e+101)) / 11.96e0 AS lrcore_5,
  0
    + CASE WHEN lrcore_3 = 1 OR lrcore_4 IS NOT NULL THEN 0 ELSE 1 END AS lrcore_13
FROM lrcore_step3 AS step OFFSET 0
), lrcore_step5 AS (
SELECT
  lrcore_13,
  CAST(0e0
    + (-0.21e0)
    + (-0.59e0) * lrcore_5
    + COALESCE(CAST((SELECT entries -> 'lookup1' FROM lrcore_lookups) -> (CAST(CAST(lrcore_9 AS DOUBLE PRECISION) AS TEXT)) ->> 0 AS DOUBLE PRECISION), 0e0) AS DOUBLE PRECISION) AS lrcore_10,
  CAST(0e0
    + 0.14e0
    + (-0.49e0) * lrcore_5
    + COALESCE(CAST((SELECT entries -> 'lookup1' FROM lrcore_lookups) -> (CAST(CAST(lrcore_9 AS DOUBLE PRECISION) AS TEXT)) ->> 1 AS DOUBLE PRECISION), 0e0) AS DOUBLE PRECISION) AS lrcore_11,
  CAST(0e0
    + 0.0e0
    + 0.0e0 * lrcore_5
    + COALESCE(CAST((SELECT entries -> 'lookup1' FROM lrcore_lookups) -> (CAST(CAST(lrcore_9 AS DOUBLE PRECISION) AS TEXT)) ->> 2 AS DOUBLE PRECISION), 0e0) AS DOUBLE PRECISION) AS lrcore_12
FROM lrcore_step4 AS step OFFSET 0
), lrcore_step6 AS (
SELECT
  lrcore_10, lrcore_11, lrcore_12, lrcore_13,
  GREATEST(lrcore_10, lrcore_11, lrcore_12) AS lrcore_14
FROM lrcore_step5 AS step OFFSET 0
), lrcore_step7 AS (
SELECT
  lrcore_13,
  EXP(GREATEST(lrcore_10 - lrcore_14, -7e2)) AS lrcore_15,
  EXP(GREATEST(lrcore_11 - lrcore_14, -7e2)) AS lrcore_16,
  EXP(GREATEST(lrcore_12 - lrcore_14, -7e2)) AS lrcore_17
FROM lrcore_step6 AS step OFFSET 0
), lrcore_step8 AS (
SELECT
  lrcore_15, lrcore_16, lrcore_17,
  CASE WHEN lrcore_13 = 0 AND (SELECT COUNT(*) FROM "weights" WHERE model_id = 'm46388070') = 3 THEN lrcore_15
    + lrcore_16
    + lrcore_17 END AS lrcore_18
FROM lrcore_step7 AS step OFFSET 0
), lrcore_step9 AS (
SELECT
  CASE WHEN lrcore_18 IS NULL THEN NULL WHEN lrcore_15 = 1 THEN 'class 0' WHEN lrcore_16 = 1 THEN 'class 1' WHEN lrcore_17 = 1 THEN 'class 2' ELSE 'class 0' END AS lrcore_19,
  lrcore_15 / lrcore_18 AS lrcore_20,
  lrcore_16 / lrcore_18 AS lrcore_21,
  lrcore_17 / lrcore_18 AS lrcore_22
FROM lrcore_step8 AS step OFFSET 0
)
SELECT
  lrcore_19 AS "prediction",
  lrcore_20 AS "p_class 0",
  lrcore_21 AS "p_class 1",
  lrcore_22 AS "p_class 2"
FROM lrcore_step9
) AS p

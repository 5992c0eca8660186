WITH lrcore_lookups AS (
  SELECT lookup_name, text_key, CAST(number_key AS FLOAT64) AS number_key, CAST(value_1 AS FLOAT64) AS value_1, CAST(value_2 AS FLOAT64) AS value_2, CAST(value_3 AS FLOAT64) AS value_3
  FROM `weights` WHERE model_id = 'm46388070'
), lrcore_step0 AS (
SELECT
  *,
  scored.`age` AS lrcore_0,
  scored.`region` AS lrcore_6
FROM `my table` AS scored
), lrcore_step1 AS (
SELECT
  *,
  COALESCE(TRIM(CAST(lrcore_0 AS STRING), '\t\n\r \u00a0\u3000'), '') AS lrcore_1,
  COALESCE(TRIM(CAST(lrcore_6 AS STRING), '\t\n\r \u00a0\u3000'), '') AS lrcore_7
FROM lrcore_step0 AS step
), lrcore_step2 AS (
SELECT
  *,
  CASE WHEN REGEXP_CONTAINS(lrcore_1, '^[-+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([eE][-+]?[0-9]{1,3})?$') THEN SAFE_CAST(lrcore_1 AS FLOAT64) END AS lrcore_2,
  CASE WHEN LOWER(lrcore_1) IN ('', '#div/0!', '#n/a', '#name?', '#null!', '#num!', '#ref!', '#value!', '+inf', '-', '--', '-inf', '-infinity', '.', '<na>', '?', '\\n', 'inf', 'infinity', 'missing', 'n.a.', 'n/a', 'na', 'nan', 'none', 'null', '–', '—') THEN 1 ELSE 0 END AS lrcore_3,
  LOWER(REPLACE(REPLACE(lrcore_7, ' ', ' '), '  ', ' ')) AS lrcore_8
FROM lrcore_step1 AS step
), lrcore_step3 AS (
SELECT
  *,
  CASE WHEN lrcore_3 = 0 AND ABS(lrcore_2) <= 1.7976931348623157e308 THEN lrcore_2 END AS lrcore_4,
  COALESCE(CASE lrcore_8 WHEN 'north' THEN 0 WHEN 'south' THEN 1 END, 2) AS lrcore_9
FROM lrcore_step2 AS step
), lrcore_step4 AS (
SELECT
  step.*,
  GREATEST(LEAST(COALESCE(lrcore_4, 44.73e0) - 44.73e0, 1.1960000000000001e+101), (-1.1960000000000001e+101)) / 11.96e0 AS lrcore_5,
  join1.value_1 AS lrcore_10,
  join1.value_2 AS lrcore_11,
  join1.value_3 AS lrcore_12,
  0
    + CASE WHEN lrcore_3 = 1 OR lrcore_4 IS NOT NULL THEN 0 ELSE 1 END AS lrcore_16
FROM lrcore_step3 AS step
LEFT JOIN (SELECT * FROM lrcore_lookups WHERE lookup_name = 'lookup1') AS join1 ON join1.number_key = lrcore_9
), lrcore_step5 AS (
SELECT
  *,
  CAST(0e0
    + (-0.21e0)
    + (-0.59e0) * lrcore_5
    + COALESCE(lrcore_10, 0e0) AS FLOAT64) AS lrcore_13,
  CAST(0e0
    + 0.14e0
    + (-0.49e0) * lrcore_5
    + COALESCE(lrcore_11, 0e0) AS FLOAT64) AS lrcore_14,
  CAST(0e0
    + 0.0e0
    + 0.0e0 * lrcore_5
    + COALESCE(lrcore_12, 0e0) AS FLOAT64) AS lrcore_15
FROM lrcore_step4 AS step
), lrcore_step6 AS (
SELECT
  *,
  GREATEST(lrcore_13, lrcore_14, lrcore_15) AS lrcore_17
FROM lrcore_step5 AS step
), lrcore_step7 AS (
SELECT
  *,
  EXP(GREATEST(lrcore_13 - lrcore_17, -7e2)) AS lrcore_18,
  EXP(GREATEST(lrcore_14 - lrcore_17, -7e2)) AS lrcore_19,
  EXP(GREATEST(lrcore_15 - lrcore_17, -7e2)) AS lrcore_20
FROM lrcore_step6 AS step
), lrcore_step8 AS (
SELECT
  *,
  CASE WHEN lrcore_16 = 0 AND (SELECT COUNT(*) FROM `weights` WHERE model_id = 'm46388070') = 3 THEN lrcore_18
    + lrcore_19
    + lrcore_20 END AS lrcore_21
FROM lrcore_step7 AS step
), lrcore_step9 AS (
SELECT
  *,
  CASE WHEN lrcore_21 IS NULL THEN NULL WHEN lrcore_18 = 1 THEN 'class 0' WHEN lrcore_19 = 1 THEN 'class 1' WHEN lrcore_20 = 1 THEN 'class 2' ELSE 'class 0' END AS lrcore_22,
  lrcore_18 / lrcore_21 AS lrcore_23,
  lrcore_19 / lrcore_21 AS lrcore_24,
  lrcore_20 / lrcore_21 AS lrcore_25
FROM lrcore_step8 AS step
)
SELECT
  * EXCEPT (lrcore_0, lrcore_1, lrcore_2, lrcore_3, lrcore_4, lrcore_5, lrcore_6, lrcore_7, lrcore_8, lrcore_9, lrcore_10, lrcore_11, lrcore_12, lrcore_13, lrcore_14, lrcore_15, lrcore_16, lrcore_17, lrcore_18, lrcore_19, lrcore_20, lrcore_21, lrcore_22, lrcore_23, lrcore_24, lrcore_25),
  lrcore_22 AS `prediction`,
  lrcore_23 AS `p_class 0`,
  lrcore_24 AS `p_class 1`,
  lrcore_25 AS `p_class 2`
FROM lrcore_step9

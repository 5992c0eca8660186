"""Real databases, behind one small interface: load an Arrow table, set the time zone, run SQL."""

import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from lrcore.sql.dialects import DIALECTS


class Engine:
    """Any database with a DB-API connection."""

    def __init__(self, dialect, connection):
        self.dialect = dialect
        self.connection = connection
        self.quoted = DIALECTS[dialect].identifier

    def run(self, query):
        cursor = self.connection.execute(query)
        return pd.DataFrame(cursor.fetchall(), columns=[each[0] for each in cursor.description])

    def set_zone(self, zone):
        self.connection.execute(f"SET TIME ZONE '{zone}'")

    def _create(self, name, types):
        columns = ", ".join(f"{self.quoted(column)} {kind}" for column, kind in types.items())
        self.connection.execute(f"DROP TABLE IF EXISTS {self.quoted(name)}")
        self.connection.execute(f"CREATE TABLE {self.quoted(name)} ({columns})")


def _rows(table):
    return zip(*(column.to_pylist() for column in table.columns), strict=True)


class SQLite(Engine):
    def load(self, name, table):
        """Dates are ISO 8601 text, decimals are numbers, and truths are 1 and 0."""
        types = {
            field.name: "NUMERIC" if pa.types.is_decimal(field.type) else ""
            for field in table.schema
        }
        self._create(name, types)
        rows = [
            [cell if isinstance(cell, int | float | None) else str(cell) for cell in row]
            for row in _rows(table)
        ]
        marks = ", ".join("?" for _ in types)
        self.connection.executemany(f"INSERT INTO {self.quoted(name)} VALUES ({marks})", rows)

    def set_zone(self, zone):
        """It has none."""


class DuckDB(Engine):
    def load(self, name, table):
        self.connection.register("arrow", table)
        self.connection.execute(f"CREATE OR REPLACE TABLE {self.quoted(name)} AS FROM arrow")

    def run(self, query):
        return self.connection.execute(query).df()


class PostgreSQL(Engine):
    def load(self, name, table):
        self._create(name, {field.name: _postgres_type(field.type) for field in table.schema})
        with self.connection.cursor().copy(f"COPY {self.quoted(name)} FROM STDIN") as copy:
            for row in _rows(table):
                copy.write_row(row)


def _postgres_type(kind):
    if pa.types.is_decimal(kind):
        return f"NUMERIC({kind.precision}, {kind.scale})"
    if pa.types.is_timestamp(kind):
        return "TIMESTAMPTZ" if kind.tz else "TIMESTAMP"
    names = {"bool": "BOOLEAN", "int64": "BIGINT", "float": "REAL", "double": "FLOAT8"}
    return (names | {"date32[day]": "DATE"}).get(str(kind), "TEXT")


class Spark:
    dialect = "spark"

    def __init__(self, session, folder):
        self.session = session
        self.folder = folder

    def load(self, name, table):
        """Through Parquet, under plain names, as Spark's own names follow stricter rules there."""
        path = self.folder / f"{secrets.token_hex(4)}.parquet"
        plain = table.rename_columns([f"c{index}" for index in range(table.num_columns)])
        pyarrow.parquet.write_table(plain, path, coerce_timestamps="us")
        frame = self.session.read.parquet(str(path)).toDF(*table.column_names)
        frame.createOrReplaceTempView(f"`{name}`")

    def run(self, query):
        result = self.session.sql(query)
        return pd.DataFrame(map(tuple, result.collect()), columns=result.columns)

    def set_zone(self, zone):
        self.session.conf.set("spark.sql.session.timeZone", zone)


@contextmanager
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield SQLite("sqlite", connection)


@contextmanager
def duck():
    with duckdb.connect() as connection:
        yield DuckDB("duckdb", connection)


@contextmanager
def postgres():
    """A server of its own, on a free port of this machine, which goes when the tests end."""
    import psycopg

    programs = _postgres_programs()
    password = secrets.token_hex(16)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, capture_output=True)

        Path(folder, "password").write_text(password)
        login = ["--username=tests", "--auth=scram-sha-256", "--pwfile=password"]
        run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k '' -F"
        run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")
        try:
            address = f"postgresql://tests:{password}@127.0.0.1:{port}/postgres"
            with psycopg.connect(address, autocommit=True) as connection:
                yield PostgreSQL("postgres", connection)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def _postgres_programs():
    """Debian keeps the server's programs off the path."""
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not any(found):
        raise FileNotFoundError("These tests need PostgreSQL: apt-get install postgresql")
    return Path(next(filter(None, found))).resolve().parent


@contextmanager
def spark(memory="2g"):
    """Whichever pyspark can be imported, in local mode."""
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        session = (
            SparkSession.builder.master("local[*]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.memory", memory)
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.sql.shuffle.partitions", "2")
            .config("spark.sql.warehouse.dir", folder)
            .getOrCreate()
        )
        try:
            yield Spark(session, Path(folder))
        finally:
            session.stop()


ENGINES = {"sqlite": sqlite, "duckdb": duck, "postgres": postgres, "spark": spark}
